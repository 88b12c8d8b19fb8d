"""Input that breaks similar tools."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models import bert, decanlp, gpt
from models.embeddings import embed
from models.errors import InputError
from models.probes import senses

ENCODERS = ["bert", "gpt", "elmo", "ulmfit"]
CALLS = {
    "cloze": lambda text: bert.fill_mask(f"{text} ___"),
    "next sentence": lambda text: bert.next_sentence(text, "Go on."),
    "next words": gpt.next_words,
    "generate": lambda text: "".join(gpt.generate(text, 4)),
    "ask": lambda text: decanlp.ask("Who is speaking?", text),
    **{
        name: lambda text, name=name: embed.__wrapped__(text, name).layers[-1].tolist()
        for name in ENCODERS
    },
}


def test_each_blank_gets_its_own_list():
    first, second = bert.fill_mask("I made [MASK] [MASK].", top_k=3)
    assert len(first) == len(second) == 3
    assert first != second


@pytest.mark.parametrize("blank", ["[mask]", "<mask>", "[ MASK ]", "___", "_"])
def test_every_way_to_write_a_blank(blank):
    assert bert.fill_mask(f"The {blank} barked.") == bert.fill_mask("The [MASK] barked.")


@pytest.mark.parametrize("text", ["There is no blank.", "my_variable is set"])
def test_no_blank(text):
    with pytest.raises(InputError, match=r"Type ___ or \[MASK\]"):
        bert.fill_mask(text)


def test_a_missing_full_stop_is_added():
    assert bert.read_cloze("the capital of spain is ___").added == "."
    assert bert.read_cloze('He said "___!"').added == ""
    assert all(guess.token.isalpha() for guess in bert.fill_mask("the capital of spain is ___")[0])


@pytest.mark.parametrize("call", CALLS)
def test_curly_quotes_and_a_last_space_change_nothing(call):
    assert CALLS[call]("She said “I can’t” ") == CALLS[call]('She said "I can\'t"')


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("text", ["ฉันชอบกินข้าวผัด", "我喜欢喝中国茶", "😀🎉🚀"])
def test_unreadable_text_is_named(call, text):
    with pytest.raises(InputError, match="cannot read"):
        CALLS[call](text)


@pytest.mark.parametrize("call", CALLS)
def test_long_text_is_refused_not_cut(call):
    with pytest.raises(InputError, match=r"60[01] words and the limit is 500"):
        CALLS[call]("word " * 600)
    with pytest.raises(InputError, match="characters and the limit"):
        CALLS[call]("x" * 2**20)


@pytest.mark.parametrize("call", ["cloze", "next sentence", "next words", "ask", "bert", "gpt"])
def test_few_words_but_too_many_tokens(call):
    with pytest.raises(InputError, match=r"tokens and .* limit"):
        CALLS[call]("qz.xj.vk " * 300)


def test_special_tokens_are_never_guessed():
    tokens = {guess.token for guess in bert.fill_mask("I saw 🏦 and ___ and 🏦.", top_k=50)[0]}
    assert not any(token.startswith("[") and len(token) > 1 for token in tokens)


@pytest.mark.parametrize("model", ["bert", "gpt", "ulmfit"])
def test_spans_and_unknown_words(model):
    text = "the naïve 🏦 Bank"
    embedding = embed(text, model)
    assert [text[start:end] for start, end in embedding.spans] == ["the", "naïve", "🏦", "Bank"]
    assert embedding.unknown[2:] == (True, False)
    with pytest.raises(InputError, match="outside this model's vocabulary"):
        senses.find_uses(text, "🏦")[0].vectors(model)


@pytest.mark.parametrize("model", ENCODERS)
def test_layer_0_is_the_word_alone(model):
    here, there = embed("The bank lent it", model), embed("We sat by the muddy Bank", model)
    np.testing.assert_allclose(here.layers[0][1], there.layers[0][5], atol=1e-5)
    assert not np.allclose(here.layers[1][1], there.layers[1][5], atol=1e-3)


def test_a_word_is_found_whole_and_every_time():
    uses = senses.find_uses("Bank on the riverbank, not the bank's word.", "bank")
    assert [use.span for use in uses] == [(0, 4), (31, 35)]
    with pytest.raises(InputError, match="second sentence does not contain"):
        senses.find_uses("the riverbank", "bank", "second sentence")


def test_typed_special_tokens_are_ordinary_text():
    pieces = bert.read_pair("a [SEP] b [CLS]", "c")
    assert [piece.text for piece in pieces if piece.kind == "special"] == [
        "[CLS]",
        "[SEP]",
        "[SEP]",
    ]
    assert [piece.text for piece in pieces][2:5] == ["[", "sep", "]"]
    assert decanlp.load().codec.encode("a </s> b").count(1) == 1
    assert all(piece.kind == "text" for piece in gpt.read("a <unk> b"))


def test_pieces_are_shown_readably():
    assert [piece.label for piece in gpt.read("I don’t")] == ["i", "do", "n't"]
    assert [piece.label for piece in bert.load().split("postman")] == ["post", "…man"]


def test_a_guess_of_one_piece_agrees_with_the_list():
    text = "The ___ barked at the ___."
    third = bert.fill_mask(text)[1][2]
    rated = bert.rate_guess(text, third.token.title(), blank=1)
    assert (rated.rank, rated.probability) == (3, pytest.approx(third.probability))


def test_a_guess_of_several_pieces_is_their_product():
    rated = bert.rate_guess("The ___ brought a letter.", "postman")
    assert [piece.label for piece in rated.pieces] == ["post", "…man"]
    assert rated.probability == pytest.approx(
        rated.pieces[0].probability * rated.pieces[1].probability
    )


def test_the_masking_rule_keeps_its_proportions():
    fates = [p.fate for seed in range(100) for p in bert.mask_for_training("cat " * 199, seed)]
    assert fates.count("not chosen") == 0.85 * len(fates)
    shares = [fates.count(fate) / 3000 for fate in ("masked", "swapped", "kept")]
    assert shares == pytest.approx([0.8, 0.1, 0.1], abs=0.025)


def test_the_seed_decides_what_gpt_writes():
    first, again, other = ("".join(gpt.generate("One day", 12, 1.0, seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_clicking_half_a_word_adds_a_whole_one():
    half = next(guess for guess in gpt.next_words("His name was", 3000) if guess.joins)
    added = gpt.continued("His name was ", half).removeprefix("His name was ")
    assert added.startswith(half.token) and len(added) > len(half.token) and " " not in added


def test_sixteen_threads_get_the_answers_that_one_does():
    work = [(call, f"Guest number {n} came") for n in range(4) for call in CALLS.values()]
    with ThreadPoolExecutor(16) as pool:
        together = list(pool.map(lambda job: job[0](job[1]), work))
    decanlp.asking._answers.clear()
    assert together == [call(text) for call, text in work]


@settings(max_examples=25)
@given(st.text(st.characters(), max_size=8), st.sampled_from(ENCODERS))
def test_any_text_is_embedded_or_refused(noise, model):
    try:
        embedding = embed(f"the old {noise} bank", model)
    except InputError as error:
        assert "cannot read" in str(error)
    else:
        assert all(
            len(layer) == len(embedding.words) and np.isfinite(layer).all()
            for layer in embedding.layers
        )
