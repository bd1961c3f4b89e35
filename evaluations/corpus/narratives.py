"""A line's narrative, true to what was planted."""

from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum, auto

from evaluations.corpus import phrases
from evaluations.corpus.accounts import Product
from evaluations.corpus.plan import Dice
from rulebook.engine.facts import Kind

# Not strftime, whose names follow the locale.
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
_SPANS = {6: "six days", 7: "a week", 9: "nine days", 12: "12 days", 14: "two weeks", 21: "three weeks"}
_DAY_FORMATS = ("{iso}", "{day} {month}", "{month} {day}", "{day} {month:.3} {year}", "the {nth} of {month}")


class Move(Enum):
    """How a narrative gives a start other than the printed one."""

    LATE = auto()
    EARLY = auto()
    POSTPONED = auto()
    LATE_BY = auto()
    LATE_TO_WEEKDAY = auto()
    LATE_BESIDE_DISTRACTOR = auto()


@dataclass(frozen=True, slots=True)
class Narrator:
    dice: Dice
    product: Product
    quantity: int
    order_date: date

    def kind(self, kind: Kind) -> str:
        return self._say(phrases.EXPANSION if kind is Kind.EXPANSION else phrases.NEW_PRODUCT)

    def silence(self) -> str:
        return self._say(phrases.SILENT)

    def distractor(self) -> str:
        if self.dice.deal((True, False)):
            return self._say(phrases.PAST_DISTRACTORS, day=self._spell(self.dice.day_near(self.order_date, -40, -12)))
        return self._say(phrases.FUTURE_DISTRACTORS, day=self._spell(self.dice.day_near(self.order_date, 16, 45)))

    def everyday(self, kind: Kind, start: date) -> str:
        """Nothing that differs from the columns."""
        match self.dice.randrange(20):
            case 0:
                return ""
            case 1 | 2:
                wording = phrases.AS_PRINTED_PAST if start <= self.order_date else phrases.AS_PRINTED_FUTURE
                return self._say(wording, day=self._spell(start))
            case 3 | 4 | 5:
                return f"{self.kind(kind)} {self.silence()}"
            case roll:
                return self.kind(kind) if roll < 14 else self.silence()

    def moved_start(self, move: Move) -> tuple[date, date, str]:
        """A printed start, the day the add-on was really available, and the words that say so."""
        dice, ordered = self.dice, self.order_date
        printed = dice.day_near(ordered, -55, -22)
        if move is Move.LATE_BY:
            days = dice.choice(tuple(_SPANS))
            return printed, printed + timedelta(days), self._say(phrases.LATE_BY, span=_SPANS[days])
        if move is Move.LATE_TO_WEEKDAY:
            weekday = dice.choice([each for each in range(len(_WEEKDAYS)) if each != printed.weekday()])
            available = printed + timedelta((weekday - printed.weekday()) % 7)
            return printed, available, self._say(phrases.LATE_TO_WEEKDAY, weekday=_WEEKDAYS[weekday])
        if move is Move.EARLY:
            printed, available = dice.day_near(ordered, 0, 10), dice.day_near(ordered, -24, -3)
            return printed, available, self._say(phrases.EARLY, day=self._spell(available))
        if move is Move.POSTPONED:
            printed, available = dice.day_near(ordered, 0, 5), dice.day_near(ordered, 9, 35)
            return printed, available, self._say(phrases.POSTPONED, day=self._spell(available))
        available, other = dice.day_near(printed, 4, 21), dice.day_near(printed, -12, -2)
        wording = phrases.LATE if move is Move.LATE else phrases.LATE_BESIDE_DISTRACTOR
        return printed, available, self._say(wording, day=self._spell(available), other=self._spell(other))

    def _say(self, wording: tuple[str, ...], **values: str) -> str:
        return self.dice.deal(wording).format(
            name=self.product.name,
            units=self.product.units,
            qty=self.quantity,
            team=self.dice.choice(phrases.TEAMS),
            city=self.dice.choice(phrases.CITIES),
            ref=self.dice.randrange(10_000, 100_000),
            **values,
        )

    def _spell(self, day: date) -> str:
        suffix = "th" if 4 <= day.day <= 20 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
        return self.dice.deal(_DAY_FORMATS).format(
            iso=day, day=day.day, nth=f"{day.day}{suffix}", month=_MONTHS.split()[day.month - 1], year=day.year
        )
