"""Prints amounts, in their units and in the reader's language."""

import math
import re
from decimal import Decimal, localcontext
from functools import lru_cache

from babel import Locale
from babel.numbers import format_currency, format_decimal, format_percent, is_currency
from babel.units import format_unit

from reportgen.wording.labels import singular
from reportgen.wording.language import Language

# Babel knows these in every language, with their plurals.
DURATIONS = {f"{unit}s": f"duration-{unit}" for unit in ("year", "month", "week", "day", "hour")}


def is_universal_unit(unit: str) -> bool:
    return unit in DURATIONS or unit == "percent" or is_currency(unit)


def names_unit(label: str, unit: str, language: Language) -> bool:
    """Whether the label already says what is counted, as "hours per week" does."""
    if unit not in DURATIONS:
        is_word = not is_universal_unit(unit) and len(unit) > 3
        return is_word and bool(re.search(rf"(?i)\b{re.escape(unit.rpartition('|')[2])}\b", label))
    word = _duration(Decimal(2), unit, "0", language.locale).split()[-1]
    # Further on it is a period: "longest delay in the last 12 months".
    return bool(re.search(rf"(?i)^([^\W\d]+\W){{0,2}}{word}\b|(\b[ie]n |\(){word}\)?$", label))


def decimals_for(spread: float) -> int:
    """Enough decimals to tell apart values that differ by a fraction of their usual spread."""
    return min(8, max(0, -math.floor(math.log10(spread / 4)))) if spread > 0 else 0


def decimals_in(number: float, most: int) -> int:
    """Those that it needs once it is rounded to `most`."""
    return len(f"{number:.{most}f}".partition(".")[2].rstrip("0"))


class Amounts:
    """Numbers in one unit: a currency code, percent, a word, or none."""

    def __init__(self, language: Language, unit: str | None = None, grouped: bool = True) -> None:
        self.language = language
        self._one, _, self._several = (unit or "").rpartition("|")
        self.unit = self._several or None
        self.is_money = bool(unit and is_currency(unit))
        self.whole_part = "#,##0" if grouped else "0"
        self._moulds: dict[tuple[bool, int, int, str | None], str] = {}

    def bare(self, number: float, decimals: int) -> str:
        return self._printed(number, decimals, None)

    def amount(self, number: float, decimals: int) -> str:
        if not self.unit or self.is_money or self.unit == "percent":
            return self._printed(number, decimals, self.unit)
        if self.unit in DURATIONS:
            return _duration(_exact(number, decimals), self.unit, self._pattern(decimals), self.language.locale)
        text = self.bare(number, decimals)
        word = self._several if abs(number) >= 2 else self._word_for(_exact(number, decimals))
        return self.language.say("numbers.with_unit", amount=text, unit=word) if word else text

    def _word_for(self, number: Decimal) -> str:
        """The lender's own unit. Only an English singular can be guessed, and no word is better than a wrong one."""
        if self._one:
            return self._one if self.language.locale.plural_form(number) == "one" else self._several
        is_abbreviation = len(self._several) < 4 or "/" in self._several
        if str(abs(number)) != "1" or is_abbreviation:
            return self._several
        return singular(self._several) if self.language.is_english else ""

    def difference(self, size: float, decimals: int) -> str:
        """A gap, as it would be said aloud: $36k, 4 years, 2.5 percentage points."""
        if self.unit == "percent":
            number = _exact(size, decimals)
            return self.language.count("numbers.percentage_points", number, amount=self.bare(size, decimals))
        if size < 10_000 or (self.unit and not self.is_money) or not self.language.has("numbers.thousands"):
            return self.amount(size, decimals)
        word, size = ("millions", round(size / 1e6, 1)) if size >= 999_500 else ("thousands", round(size / 1e3))
        return self.language.say(f"numbers.{word}", amount=self.amount(size, decimals_in(size, 1)))

    def _printed(self, number: float, decimals: int, unit: str | None) -> str:
        """Babel is slow, so it prints one number of each length, and the digits of the others go in its places."""
        digits = f"{abs(number):.{decimals}f}".replace(".", "")
        shape = (bool(number < 0 and int(digits)), len(digits), decimals, unit)
        if not (mould := self._moulds.get(shape)):
            specimen = Decimal(f"{'-' * shape[0]}{'7' * len(digits)}e-{decimals}")
            mould = self._moulds[shape] = self._by_babel(specimen, decimals, unit).replace("%", "%%").replace("7", "%s")
        return mould % tuple(digits)

    def _by_babel(self, number: Decimal, decimals: int, unit: str | None) -> str:
        locale, pattern = self.language.locale, self._pattern(decimals)
        # The default precision would round a longer number.
        with localcontext(prec=400):
            if unit == "percent":
                pattern = locale.percent_formats[None].pattern.replace("#,##0", pattern)
                return _minus(format_percent(number / 100, pattern, locale))
            if not unit:
                return _minus(format_decimal(number, pattern, locale))
            pattern = locale.currency_formats["standard"].pattern.replace("#,##0.00", pattern)
            if unit in format_currency(0, unit, locale=locale):
                # A currency with no symbol is a word, and needs its space.
                pattern = pattern.replace("¤#", "¤\u00a0#")
            return _minus(format_currency(number, unit, pattern, locale, currency_digits=False))

    def _pattern(self, decimals: int) -> str:
        return self.whole_part + ("." + "0" * decimals if decimals else "")


def _minus(text: str) -> str:
    return text.replace("-", "−")


@lru_cache(10_000)
def _duration(number: Decimal, unit: str, pattern: str, locale: Locale) -> str:
    return _minus(format_unit(number, DURATIONS[unit], format=pattern, locale=locale))


def _exact(number: float, decimals: int) -> Decimal:
    """Rounded here and not by Babel, so that every figure is rounded the same way. Zero has no sign."""
    return Decimal(f"{round(number, decimals) + 0.0:.{decimals}f}")


class Shares:
    def __init__(self, language: Language) -> None:
        self.language = language
        self.percent = Amounts(language, "percent")

    def of(self, share: float) -> str:
        """A share of people, never rounded to none or to all."""
        if 0 < share < 0.005 or 0.995 <= share < 1:
            return self.language.say("numbers.tiny_share" if share < 0.5 else "numbers.huge_share")
        return self.percent.amount(100 * share, 0)

    def floor(self, share: float) -> str:
        """For a figure that must not be overstated."""
        return self.percent.amount(math.floor(100 * share + 1e-9), 0)

    def closely(self, share: float) -> str:
        return self.percent.amount(100 * share, 0 if share >= 0.1 or not share else 1 if share >= 0.01 else 2)
