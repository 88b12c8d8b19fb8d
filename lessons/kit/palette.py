"""One colour and one name for each model, on every page."""

# After Okabe and Ito's colour-blind-safe set, in tones that show on light and dark pages.
COLOURS = {
    "bert": "#2B8CCB",
    "gpt": "#E69F00",
    "elmo": "#009E73",
    "elmo-published": "#009E73",
    "ulmfit": "#CC79A7",
    "t5": "#D55E00",
    "course": "#7A6FE0",
    "baseline": "#8A8F99",
}
NAMES = {
    "bert": "BERT",
    "gpt": "GPT",
    "elmo": "Our ELMo",
    "elmo-published": "Published ELMo",
    "ulmfit": "ULMFiT",
    "t5": "Flan-T5",
}
