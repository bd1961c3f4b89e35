"""Evaluations. A run describes itself before it starts, and has a result only once it has finished."""

from django.db import models

from evaluations.scoring.figures import Rate
from rulebook.fields import JSONTextField
from rulebook.models import Evidence, StampedEvidence


class View(models.TextChoices):
    RECHECKED = "rechecked"  # what the desk would be shown
    AS_ANSWERED = "as-answered"  # a model taken at its word
    FLOOR = "floor"  # every line ties


class Run(StampedEvidence):
    class Block(models.TextChoices):
        FREE = "free", "Free readers"
        MODEL = "model", "Model runs"
        PROBE = "probe", "Injection probes"
        ACCEPTANCE = "acceptance", "Live acceptance"

    block = models.TextField(choices=Block)
    reader = models.TextField()
    corpus = models.TextField()
    orders = models.PositiveIntegerField()
    versions = JSONTextField()
    series = models.TextField(db_index=True)  # shared by the runs of one reader that may be differenced
    settings = JSONTextField()  # what it takes to run it again
    source = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")  # whose replies it reuses
    # Either one sets the bands of this run, and of the later ones in its series.
    baseline = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    is_baseline = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"run {self.id}"

    @property
    def is_partial(self) -> bool:
        """Whether --limit cut its corpus short."""
        return "limit" in self.settings and self.corpus.endswith(f", first {self.orders}")

    @property
    def corpus_asked_for(self) -> str:
        """What --corpus named. Blank for a run on files, whatever they are called."""
        return "" if self.settings.get("paths") else str(self.settings.get("corpus", self.corpus))

    @property
    def as_of(self) -> int:
        """The trail's last event when its orders and labels were read, which may be long before it started."""
        return int(self.settings.get("as_of", self.event_seq))


class RunReply(Evidence):
    """What the reader gave for one order, kept so that scoring it again costs nothing."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="replies")
    input_digest = models.TextField()
    readings = JSONTextField()
    calls = JSONTextField()  # the ids of the model's calls

    class Meta(Evidence.Meta):
        default_permissions = ()  # type: ignore[assignment]


class RunCase(Evidence):
    """An order or a line, as it was marked."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="cases")
    view = models.TextField(choices=View)
    order = models.TextField()
    line = models.PositiveIntegerField(null=True)
    marks = JSONTextField()
    expected = models.TextField(blank=True)
    answered = models.TextField()
    text = models.TextField(blank=True)
    calls = JSONTextField(null=True)  # the ids of the model's calls for its order
    tripped = JSONTextField(null=True)  # where each forbidden sentence is, without its words

    class Meta(Evidence.Meta):
        default_permissions = ()  # type: ignore[assignment]

    def __str__(self) -> str:
        return self.order if self.line is None else f"{self.order} line {self.line}"


class RunResult(StampedEvidence):
    run = models.OneToOneField(Run, models.PROTECT, related_name="result")
    figures = JSONTextField()
    usage = JSONTextField(null=True)  # null where no model was asked
    elapsed_ms = models.BigIntegerField()
    replaces = JSONTextField(null=True)  # the ids of the runs that no longer count; see `runs.standing`

    left_out: frozenset[str] = frozenset()  # never stored: the orders that `runs.withdrawals` took out of `figures`

    class Meta(StampedEvidence.Meta):
        default_permissions = ()  # type: ignore[assignment]

    @property
    def only_repeats(self) -> bool:
        """Whether it added nothing to a run that counted."""
        return self.run_id in (self.replaces or ())

    def rates(self, view: str = View.RECHECKED) -> dict[str, Rate]:
        return {key: Rate(*counts) for key, counts in self.figures.get(view, {}).items()}
