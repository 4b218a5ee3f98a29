"""A measurement's name, as words and a unit."""

UNITS = {
    "_ml_per_m2": "mL/m²",
    "_g_per_m2": "g/m²",
    "_percent": "%",
    "_ml": "mL",
    "_mm": "mm",
    "_hu": "HU",
    "_m2": "m²",
    "_g": "g",
}
WORDS = {
    "lv": "LV",
    "rv": "RV",
    "edv": "end-diastolic volume",
    "esv": "end-systolic volume",
    "sv": "stroke volume",
    "ef": "ejection fraction",
    "washout": "wash-out",
    "enhancement": "enhancement, phase",
}


def in_words(name: str, value: float) -> tuple[str, str]:
    ending = next((ending for ending in UNITS if name.endswith(ending)), "")
    words = " ".join(WORDS.get(word, word) for word in name.removesuffix(ending).split("_"))
    decimals = {"": 0, "_m2": 2}.get(ending, 1)
    words += ", indexed" if "_per_" in ending else ""
    return words[0].upper() + words[1:], f"{value:.{decimals}f} {UNITS.get(ending, '')}".strip()
