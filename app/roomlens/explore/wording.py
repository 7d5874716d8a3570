"""What someone has typed, as a question to the encoders."""

from functools import cached_property, lru_cache

from roomlens.explore.catalogue import Catalogue, Row
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.text.words import load_language
from roomlens_jobs.vision.prompts import ask_phrases, ask_text, load_prompts
from roomlens_models.encoders import Encoder
from roomlens_models.zero_shot import PhrasePrompts

MOST_CHARACTERS = 1_000


class Wording:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._prompts = catalogue, load_prompts(catalogue.settings)
        self.language = load_language(catalogue.settings)
        self.question = lru_cache(maxsize=1024)(self._question)
        self.every_phrase = lru_cache(maxsize=2)(lambda encoder: self._ask(self.phrases, encoder))
        self.meanings = lru_cache(maxsize=2)(
            lambda encoder: catalogue.networks.prompt_vectors(encoder, [phrase["phrase"] for phrase in self.phrases])
        )

    @cached_property
    def phrases(self) -> list[Row]:
        """Those that get a collection."""
        return self._catalogue.snapshot.rows("from phrases where is_collection order by phrase")

    def _question(self, text: str, encoder: Encoder) -> PhrasePrompts:
        """A collection's phrase is asked as its collection asks it: in its room, and against its rivals."""
        if phrase := self._by_key.get(self.language.key(checked(text))):
            return self._ask([phrase], encoder)
        return ask_text(checked(text), encoder, self._catalogue.networks, self._prompts)

    def _ask(self, phrases: list[Row], encoder: Encoder) -> PhrasePrompts:
        rooms_of = {phrase["phrase"]: phrase["rooms"] for phrase in phrases}
        return ask_phrases(rooms_of, encoder, self._catalogue.networks, self._catalogue.settings)

    @cached_property
    def _by_key(self) -> dict[str, Row]:
        synonyms = {self.language.key(name): phrase for phrase in self.phrases for name in phrase["synonyms"]}
        return synonyms | {self.language.key(phrase["phrase"]): phrase for phrase in self.phrases}


wording_of = lru_cache(maxsize=1)(Wording)


def checked(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise RoomlensError(f"The text has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}.")
    if not any(letter.isalnum() for letter in text):
        raise RoomlensError("The text has no word in it.")
    return " ".join(text.encode(errors="replace").decode().split())
