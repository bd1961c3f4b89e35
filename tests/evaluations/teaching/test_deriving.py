from evaluations.teaching.deriving import derive
from evaluations.teaching.exemplars import HOLD, NO_MATCH
from tests.evaluations.teaching.conftest import an_exemplar


def cues(*exemplars):
    return {str(cue): cue.means for cue in derive(exemplars).cues}


def test_only_the_marked_words_are_learned():
    assert cues(
        an_exemplar("Harrow want a green ticket.", "a green ticket"),
        an_exemplar("Harrow: Green Tickets again", "Green Tickets"),
    ) == {"green ticket": "new-product"}


def test_what_two_markings_share_is_learned_unless_it_is_an_ordinary_word():
    assert cues(
        an_exemplar("greenshoot deal", "greenshoot deal"), an_exemplar("classic greenshoot", "classic greenshoot")
    ) == {"greenshoot": "new-product"}
    assert set(cues(an_exemplar("green ticket", "green ticket"), an_exemplar("lime ticket", "lime ticket"))) == {
        "green ticket",
        "lime ticket",
    }


def test_a_shared_part_that_training_rows_contradict_is_not_learned():
    learned = cues(an_exemplar("zed more seats", "zed more seats"), an_exemplar("more seats zag", "more seats zag"))
    assert set(learned) == {"zed more seat", "more seat zag"}


def test_an_edge_case_or_a_contrary_exemplar_vetoes_a_phrase():
    green = an_exemplar("green ticket", "green ticket")
    assert cues(green, an_exemplar("Green ticket printers", "", NO_MATCH)) == {}
    assert cues(green, an_exemplar("A green ticket too", "green ticket", "expansion")) == {}


def test_a_date_is_never_part_of_what_is_learned():
    assert cues(
        an_exemplar("Seats kettled on 12 September.", "kettled on 12 September", "2026-09-12", "start"),
        an_exemplar("Hot start.", "Hot start", "2026-09-05", "start"),
        an_exemplar("Lit in late March", "Lit in late March", HOLD, "start"),
    ) == {
        "kettled": "available on the date beside it",
        "hot start": "available on the order date",
        "lit in late <month>": "hold the start",
    }


def test_the_order_of_exemplars_does_not_matter():
    exemplars = [an_exemplar(words, words) for words in ("green ticket", "greenshoot deal", "classic greenshoot")]
    assert derive(exemplars) == derive(exemplars[::-1])
    assert derive(exemplars).name != derive(exemplars[1:]).name
