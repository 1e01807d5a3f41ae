"""Mount Wilson classes, however they are written."""

import re

PAPERS_CLASSES = ("alpha", "beta", "beta-gamma", "beta-gamma-delta")
CLASSES = (*PAPERS_CLASSES, "gamma", "beta-delta", "gamma-delta", "delta")
SIMPLE = ("alpha", "beta")
UNCLASSIFIED = "unclassified"
GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ"}

_BY_INITIALS = {"".join(word[0] for word in name.split("-")): name for name in CLASSES}


def parse_class(text: str | None) -> str:
    """Takes beta-gamma, Beta Gamma, BG, βγ and the like. A closing p or f is dropped."""
    letters = re.sub(r"[\W_]", "", (text or "").casefold())
    if letters in ("", "na", "nan", "none", "unknown", UNCLASSIFIED):
        return UNCLASSIFIED
    for word, letter in GREEK.items():
        letters = letters.replace(word, word[0]).replace(letter, word[0])
    # casefold has turned a German sharp s, which is often typed for beta, into "ss".
    name = _BY_INITIALS.get(re.sub("[pf]$", "", letters.replace("ss", "b")))
    if name is None:
        raise ValueError(f"{text!r} is not a Mount Wilson class, such as alpha, beta-gamma or BGD")
    return name


def in_greek(name: str) -> str:
    return "".join(GREEK.get(word, word) for word in name.split("-"))


def members(group: str) -> tuple[str, ...]:
    """The classes in a group, which is a class or "simple", "complex" or "all"."""
    complex_ = tuple(name for name in CLASSES if name not in SIMPLE)
    return {"simple": SIMPLE, "complex": complex_, "all": (*CLASSES, UNCLASSIFIED)}.get(
        group, (group,)
    )
