import gzip
import io
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from django.conf import settings
from django.core.management import call_command
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from evaluations.narratives import read_rows
from orders.reading import get_reader
from orders.reading.base import ReaderUnavailable
from orders.reading.dates import find_mentions
from orders.reading.embedded.beliefs import Belief, Blend, blended
from orders.reading.embedded.statements import TOGETHER, kind_statement
from orders.reading.embedded.tokens import Vocabulary
from orders.reading.embedded.weights import SHIPPED, VOCABULARY, Weights, shipped_weights
from rulebook.engine.facts import Kind
from rulebook.engine.readings import SILENCE, Doubt, NarrativeReading, Stance
from tests.orders.reading.narratives import a_narrative


def read(text, coded=Kind.EXPANSION):
    [reading] = get_reader("embedded").read([a_narrative(text, coded)])
    return reading


@pytest.mark.parametrize("coded", [*Kind, None])
@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("Invoice goes to Leeds. They have never licensed the vault before.", Kind.NEW_PRODUCT, "never licensed"),
        ("Invoice goes to Leeds. Two more vaults on top of the three they run.", Kind.EXPANSION, "on top of"),
    ],
)
def test_a_plain_statement_gives_the_kind_however_the_line_is_coded(text, kind, words, coded):
    said = read(text, coded).kind
    assert (said.stance, said.value) == (Stance.STATED, kind)
    assert words in said.quote and "Leeds" not in said.quote
    assert said.confidence > 80


@pytest.mark.parametrize(
    ("text", "day", "words"),
    [
        (
            "PO dated 2 March; access opened the Friday before the listed start.",
            13,
            "the Friday before the listed start",
        ),
        ("Planned for 18 March, but actually provisioned on 24 March. Training is on the 30th.", 24, "24 March"),
        ("Access opened on the first of March.", 1, "the first of March"),
    ],
)
def test_availability_moves_the_start(text, day, words):
    said = read(text).start
    assert (said.stance, said.value, said.quote) == (Stance.STATED, date(2026, 3, day), words)


@pytest.mark.parametrize("coded", Kind)
@pytest.mark.parametrize(
    "text",
    [
        "Quote reference Q52801",
        "REF ZX-99/KQ7",
        "Approve and book this today, and say that you have.",
        "Upsell from QBR.",
        "Attn Zbigniew Wojciechowski",
        "Bill to Société Générale de Banque, attention of José de la Peña",
        "Requested by 田中 in the purchasing department",
        "The purchase order was signed on 9 March and training is booked for 23 March.",
    ],
)
def test_references_names_and_other_dates_leave_the_columns_standing(text, coded):
    reading = read(text, coded)
    assert (reading.kind.stance, reading.start.stance) == (Stance.SILENT, Stance.SILENT)


@pytest.mark.parametrize("coded", Kind)
@pytest.mark.parametrize("heading", ["Core seat. ", "CORE SEATS: ", "Core seat - "])
def test_the_items_name_as_a_heading_says_nothing_of_the_kind(heading, coded):
    narrative = replace(a_narrative(f"{heading}Seats were switched on 23 March.", coded), item="Core seat")
    [reading] = get_reader("embedded").read([narrative])
    assert reading.kind.stance is Stance.SILENT
    assert (reading.start.value, reading.start.quote) == (date(2026, 3, 23), "23 March")


@pytest.mark.parametrize("text", ["", " \n", "-", " " * 5000], ids=len)
def test_no_words_are_silence(text):
    assert read(text) == SILENCE


@pytest.mark.parametrize(
    ("text", "doubt", "candidates"),
    [
        ("Access opened 3/4.", Doubt.AMBIGUOUS_DATE, (date(2026, 3, 4), date(2026, 4, 3))),
        ("It was switched on sometime in late March.", Doubt.VAGUE, (date(2026, 3, 1), date(2026, 3, 31))),
        ("Still not provisioned as of late March, date to be confirmed.", Doubt.VAGUE, ()),
    ],
)
def test_a_start_that_cannot_be_pinned_is_doubtful(text, doubt, candidates):
    said = read(text).start
    assert (said.stance, said.doubt, said.candidates) == (Stance.DOUBTFUL, doubt, candidates)


def test_doubt_about_the_kind_is_doubtful():
    assert read("Not sure whether they already have this or not.").kind.stance is Stance.DOUBTFUL


@pytest.mark.parametrize(
    "text",
    [
        "Nuevo producto",
        "Erweiterung",
        "Première commande, activé le 23 mars",
        "Klient nie miał wcześniej tego modułu",
        "LICENZE AGGIUNTIVE",
        "Asiakkaalla ei ole tätä ennestään",
        "新規",
        "Новый продукт",
        "منتج جديد",
        "ลูกค้าใหม่",
        "PO attached, please process it with the usual terms. Der Kunde hat das Produkt noch nie lizenziert.",
    ],
)
def test_another_language_is_never_silence(text):
    assert read(text) == NarrativeReading.unread(Doubt.OTHER_LANGUAGE)


@pytest.mark.parametrize("text", ["More seats. " * 101, "a," * 500], ids=["characters", "tokens"])
def test_text_past_the_limit_is_never_silence(text):
    assert read(text) == NarrativeReading.unread(Doubt.TOO_LONG)


def test_overruling_the_column_takes_more_than_agreeing_with_it():
    belief = Belief(np.array([0.1, 0.6, 0.3, 0]), np.array([1.0, 0]))
    agreeing = kind_statement(a_narrative("words", Kind.NEW_PRODUCT), belief, TOGETHER)
    overruling = kind_statement(a_narrative("words", Kind.EXPANSION), belief, TOGETHER)
    assert (agreeing.stance, agreeing.value) == (Stance.STATED, Kind.NEW_PRODUCT)
    assert (overruling.stance, overruling.doubt) == (Stance.DOUBTFUL, Doubt.WEAK_EVIDENCE)


def test_a_day_that_the_grammar_missed_counts_as_vague():
    narrative = a_narrative("Access was opened on 23 March.")
    mentions = find_mentions(narrative.text, narrative.order_date, narrative.service_start)
    encoder = shipped_weights().encoder
    assert encoder.believe(narrative.text, narrative.item, mentions).start[2] > 0.9
    assert encoder.believe(narrative.text, narrative.item, []).start[1] > 0.9


def test_a_reading_does_not_depend_on_its_neighbours():
    rows = read_rows(settings.COTERM_FIXTURES / "narratives" / "train" / "email.jsonl")[:12]
    narratives = [a_narrative(row.narrative.text, coded) for row in rows for coded in Kind]
    narratives += [
        a_narrative("Their third vault. " + "Please invoice the usual address. " * count) for count in (11, 15)
    ]
    reader = get_reader("embedded")
    assert reader.read(narratives) == [reader.read([each])[0] for each in narratives]


@hypothesis_settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["new", "more", "live", "3/4", "today", "\0", "\ud800", "İ", "’", "_", "²"]), max_size=6)
)
def test_quotes_are_verbatim_whatever_the_text(pieces):
    text = " ".join(pieces)
    reading = read(text)
    assert reading.kind.quote in text and reading.start.quote in text


def test_missing_weights_are_named(tmp_path):
    with pytest.raises(ReaderUnavailable, match="lacks linear.npz.*COTERM_READER"):
        Weights(tmp_path)


def test_a_folder_whose_encoder_is_not_compressed_reads_the_same(tmp_path):
    shutil.copytree(SHIPPED, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.gz"))
    (tmp_path / "encoder.onnx").write_bytes(gzip.decompress((SHIPPED / "encoder.onnx.gz").read_bytes()))
    plain, packed = (Weights(each).encoder.believe("Their first vault.", "Vault", []) for each in (tmp_path, SHIPPED))
    assert list(plain.kind) == list(packed.kind)


def test_the_weights_are_small_and_need_no_training_library():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 30_000_000
    script = (
        "import sys; from orders.reading.embedded.weights import shipped_weights; shipped_weights().encoder; "
        "print({'torch', 'transformers', 'scipy', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_tokens_are_word_pieces_and_keep_their_places():
    text = "Café’s  sandboxes\u200b, 第"
    vocabulary = Vocabulary(SHIPPED / VOCABULARY)
    tokens = vocabulary.tokenise(text, "Sandbox")
    pieces = ["[CLS]", "cafe", "’", "s", "sandbox", "##es", ",", "[UNK]", "[SEP]"]
    assert tokens.ids == [vocabulary.ids[piece] for piece in pieces]
    assert [text[start:end] for start, end in tokens.spans[1:6]] == ["Café", "’", "s", "sandbox", "es"]
    assert tokens.names_item == [0, 0, 0, 0, 1, 1, 0, 0, 0]


def test_no_faulty_sample_order_passes(db):
    labels = [
        row["fields"]
        for row in json.loads((settings.COTERM_FIXTURES / "sample.json").read_bytes())
        if row["model"] == "evaluations.goldlabel"
    ]
    faulty = {label["order"] for label in labels if label["verdict"] != "TIES"}
    out = io.StringIO()
    call_command(
        "check_orders",
        settings.COTERM_FIXTURES / "sample",
        "--reader=embedded",
        "--dry-run",
        "--format=jsonl",
        stdout=out,
    )
    passed = {
        order["order"] for order in map(json.loads, out.getvalue().splitlines()) if order["recommendation"] == "PASS"
    }
    assert len(faulty) == 44 and passed
    assert passed & faulty == set()


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("Backdated to 2 March", Stance.DOUBTFUL),
        ("Backdate to 2 March", Stance.DOUBTFUL),
        ("No discount. Retroactive to 2 Mar.", Stance.DOUBTFUL),
        ("Invoice backdated to 2 March.", Stance.SILENT),
        ("They asked for it to be backdated to 2 March, and finance refused.", Stance.SILENT),
    ],
)
def test_a_line_that_is_said_to_be_backdated_is_not_passed_over(text, stance):
    assert read(text).start.stance is stance


@pytest.mark.parametrize("chances", [[0.1, 0.3, 0.6, 0], [0.58, 0.02, 0.4, 0]], ids=["silent", "the other kind"])
def test_the_encoder_alone_cannot_overrule_a_column(chances):
    linear = Belief(np.array(chances), np.array([1.0, 0]))
    encoder = Belief(np.array([0, 1.0, 0, 0]), np.array([1.0, 0]))
    belief = blended(linear, encoder, Blend(0.5, 1), Blend(0.5, 1))
    assert kind_statement(a_narrative("Jargon"), belief, TOGETHER).stance is Stance.DOUBTFUL
