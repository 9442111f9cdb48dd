"""The package's own decoder against transformers', on tiny models with random weights."""

import math

import pytest

from egomas_ros.models.local.base import LocalModel
from egomas_ros.settings.models import ModelSettings

pytestmark = pytest.mark.model

PREFIX, PROMPT = list(range(3, 40)), [5, 6, 7, 50, 5, 6]


@pytest.fixture(autouse=True)
def torch(tmp_path, monkeypatch):
    import torch

    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    torch.manual_seed(0)
    with torch.inference_mode():
        yield torch


def saved(folder, kind="smollm3"):
    from transformers import AutoConfig, AutoModelForCausalLM

    config = AutoConfig.for_model(
        kind,
        **{"vocab_size": 96, "hidden_size": 64, "intermediate_size": 96, "head_dim": 16},
        **{"num_hidden_layers": 4, "num_attention_heads": 4, "num_key_value_heads": 2},
        **dict.fromkeys(("bos_token_id", "eos_token_id", "pad_token_id")),
        initializer_range=0.1,
    )
    model = AutoModelForCausalLM.from_config(config).eval()
    for name, tensor in model.named_parameters():
        if tensor.ndim == 1:  # Or a bias that is left out would not show.
            tensor.normal_(float("norm" in name), 0.1)
    model.save_pretrained(folder)
    return model


def loaded(folder, model, weights):
    from egomas_ros.models.local.text_decoder import TextDecoder

    owner = LocalModel(ModelSettings(name=str(folder), weights=weights, device="cpu"))
    decoder = TextDecoder(owner, model.config, None)
    decoder.finish()
    return decoder


def chance(torch, model, prompt, reply):
    logits = model(torch.tensor([[*PREFIX, *prompt, *reply]])).logits[0].log_softmax(-1)
    return sum(float(logits[at - len(reply) - 1, token]) for at, token in enumerate(reply))


@pytest.mark.parametrize("kind", ["llama", "qwen2", "qwen3", "smollm3"])
def test_the_reply_is_that_of_transformers_with_guesses_right_or_wrong(torch, tmp_path, kind):
    from egomas_ros.models.local.kernels.guessing import Phrases

    model = saved(tmp_path, kind)
    written = model.generate(torch.tensor([PREFIX + PROMPT]), max_new_tokens=12, do_sample=False)
    expected = written[0, -12:].tolist()
    decoder = loaded(tmp_path, model, "full")
    text = decoder.prefix(PREFIX)
    for known in ([], [expected], [expected[::2], expected[::-1], expected]):
        text.cut(len(PREFIX))
        usual = Phrases(known, (0.5, 0.9))
        assert (
            decoder.writer.write(text, PROMPT, most=12, deadline=math.inf, usual=usual) == expected
        )


def test_a_prompt_is_read_only_from_where_it_leaves_the_last(tmp_path, monkeypatch):
    model = saved(tmp_path)
    decoder, fresh, fed = loaded(tmp_path, model, "full"), loaded(tmp_path, model, "full"), []
    first = decoder.reply(PREFIX + PROMPT, 6, math.inf, None)
    feed = decoder.writer._feed
    monkeypatch.setattr(decoder.writer, "_feed", lambda *a: fed.append(len(a[1])) or feed(*a))
    other = [*PREFIX, 5, 60]
    assert decoder.reply(other, 6, math.inf, None) == fresh.reply(other, 6, math.inf, None)
    assert decoder.reply(PREFIX + PROMPT, 6, math.inf, None) == first
    assert max(fed) < len(PREFIX)


@pytest.mark.parametrize(
    ("kind", "weights", "cpu", "within"),
    [
        ("smollm3", "full", "", 1e-3),
        ("qwen2", "auto", "vnni", 0.2),
        ("qwen2", "auto", "avx2", 0.2),
        ("smollm3", "auto", "avx2", 0.2),
        ("smollm3", "auto", "arm", 0.2),
    ],
)
def test_the_chances_are_those_of_transformers(
    torch, tmp_path, monkeypatch, kind, weights, cpu, within
):
    monkeypatch.setattr("egomas_ros.models.local.kernels.mapped.has_vnni", lambda: cpu == "vnni")
    if cpu == "arm":
        monkeypatch.setattr("egomas_ros.models.local.kernels.mapped.has_int8", lambda: False)
    model = saved(tmp_path, kind)
    decoder = loaded(tmp_path, model, weights)
    text, replies = decoder.prefix(PREFIX), [(9,), (9, 10, 11), (12, 10)]
    for prompts in ([(5, 6, 7), (5, 6), (8,)], [tuple(range(90)) * 3, (5,)]):
        expected = [[chance(torch, model, p, reply) for reply in replies] for p in prompts]
        rated = decoder.writer.rate(text, prompts, replies, math.inf)
        assert rated == [pytest.approx(row, abs=within) for row in expected]


def test_mapped_weights_are_converted_once(torch, tmp_path, monkeypatch):
    monkeypatch.setattr("egomas_ros.models.local.kernels.mapped.has_int8", lambda: False)
    model = saved(tmp_path, "smollm3")
    first = loaded(tmp_path, model, "auto").reply(PROMPT, 6, math.inf, None)
    monkeypatch.setattr("egomas_ros.models.local.kernels.mapped._convert", None)
    assert loaded(tmp_path, model, "auto").reply(PROMPT, 6, math.inf, None) == first


def test_kept_bytes_are_made_again_only_for_another_key_or_a_cut_file(torch, tmp_path, caplog):
    from egomas_ros.models.local.kernels.kept import kept

    def get(key, value, folder=tmp_path / "kept"):
        made = torch.full([4], value, dtype=torch.uint8)
        return int(kept(folder, "kind", key, 4, lambda: made, most=1)[0])

    assert [get("a", 1), get("a", 2), get("b", 3), get("a", 4)] == [1, 1, 3, 4]
    (only,) = tmp_path.glob("kept/*.kind")
    only.write_bytes(b"\0")
    assert get("a", 5) == 5
    assert get("a", 6, folder=only / "not a folder") == 6
    assert "cannot be written" in caplog.text
