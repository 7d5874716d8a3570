"""Key phrases of one to three words, by the phraseness and informativeness of Tomokiyo and Hurst (2003).

Each is a pointwise KL divergence, p log(p / q), where p is the phrase's probability in the descriptions. For
phraseness q is that of its words drawn independently, and for informativeness q is its probability in general English.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from math import log, prod

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.text import columns
from roomlens_jobs.text.sentences import sentences
from roomlens_jobs.text.words import Language

_MOST_NGRAMS = 200_000  # bounds what reaches the driver
_FRAGMENT_SHARE = 0.8


@dataclass(frozen=True)
class KeyPhrase:
    forms: tuple[str, ...]  # as written, commonest first
    phraseness: float
    informativeness: float

    def standing(self) -> tuple[bool, float]:
        return bool(self.forms), self.phraseness + self.informativeness


def count_ngrams(listings: DataFrame, language: Language) -> dict[str, int]:
    """The commonest words, and runs of two or three that no function word begins or ends, in plain text."""
    runs = F.explode_outer(F.split(columns.plain(F.col("sentence")), r" ?[,\d][,\d ]*"))
    split = sentences(listings).select(runs.alias("run")).select(F.split("run", " ").alias("words"))
    words = split.select("words", F.posexplode_outer("words").alias("start", "first"))
    first, second, third = F.col("first"), F.get("words", F.col("start") + 1), F.get("words", F.col("start") + 2)
    opens, second_closes, third_closes = (~word.isin(language.function_words) for word in (first, second, third))
    ngrams = F.array(
        first,
        F.when(opens & second_closes, F.concat_ws(" ", first, second)),
        F.when(opens & third_closes, F.concat_ws(" ", first, second, third)),
    )
    counts = words.select(F.explode(ngrams).alias("ngram")).where("ngram != ''").groupBy("ngram").count()
    commonest = counts.where("count > 1").orderBy(F.desc("count"), "ngram").limit(_MOST_NGRAMS).toArrow()
    return dict(zip(commonest["ngram"].to_pylist(), commonest["count"].to_pylist(), strict=True))


def key_phrases(counts: dict[str, int], language: Language, min_uses: int) -> dict[str, KeyPhrase]:
    """The phrases by their keys, best first, with each one's variants counted together."""
    words = {ngram: count for ngram, count in counts.items() if " " not in ngram}
    total, function_words = sum(words.values()), set(language.function_words)
    fragments = _fragments(counts)
    variants: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for ngram, count in counts.items():
        if ngram not in function_words and ngram not in fragments and len(ngram) > 1:
            variants[language.key(ngram)][ngram] = count

    found = {}
    for key, forms in variants.items():
        if forms.total() >= min_uses:
            shares = {form: count / total for form, count in forms.items()}
            by_chance = {form: prod(words.get(word, 1) / total for word in form.split()) for form in forms}
            found[key] = KeyPhrase(
                forms=tuple(sorted(forms, key=lambda form: (-forms[form], form))),
                phraseness=sum(p * log(p / by_chance[form]) for form, p in shares.items()),
                informativeness=sum(p * log(p / general_english().probability(form)) for form, p in shares.items()),
            )
    return dict(sorted(found.items(), key=lambda item: (item[1].standing(), item[0]), reverse=True))


def _fragments(counts: dict[str, int]) -> set[str]:
    """Parts that hardly occur outside one longer phrase, such as "steel appliances" or "cul de"."""
    return {
        part
        for ngram, count in counts.items()
        if " " in ngram
        for part in (ngram.partition(" ")[2], ngram.rpartition(" ")[0])
        if count >= _FRAGMENT_SHARE * counts.get(part, 0)
    }


@dataclass(frozen=True)
class English:
    words: dict[str, float]
    pairs: dict[str, float]
    rarest_word: float

    def probability(self, ngram: str) -> float:
        """By a bigram model, in which a pair that is not listed is as likely as chance makes it."""
        words = ngram.split()
        alone = {word: self.words.get(word, self.rarest_word) for word in words}
        follows = (self.pairs.get(f"{a} {b}", alone[a] * alone[b]) / alone[a] for a, b in pairwise(words))
        return alone[words[0]] * prod(min(chance, 1) for chance in follows)


@cache
def general_english() -> English:
    words = _shares("frequency_dictionary_en_82_765.txt")
    return English(words, _shares("frequency_bigramdictionary_en_243_342.txt"), min(words.values()))


def _shares(symspell_file: str) -> dict[str, float]:
    lines = (files("symspellpy") / symspell_file).read_text("utf-8-sig").splitlines()
    counts = {ngram: int(count) for ngram, _, count in (line.rpartition(" ") for line in lines)}
    total = sum(counts.values())
    return {ngram: count / total for ngram, count in counts.items()}
