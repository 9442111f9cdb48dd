"""Each local path, on a real small model."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import numpy as np
import pytest
from pydantic import BaseModel, Field

from egomas_ros.models.interfaces import ModelError, PromptTooLongError
from egomas_ros.models.loading import Models
from egomas_ros.models.prompting import data_block
from egomas_ros.settings.models import ModelSettings, ModelsSettings

pytestmark = pytest.mark.model

VLM = ModelSettings(name="HuggingFaceTB/SmolVLM-256M-Instruct")
CHAT = ModelSettings(name="HuggingFaceTB/SmolLM2-135M-Instruct", context=512)


class Colour(BaseModel):
    colour: Literal["red", "blue"]
    sure: list[bool] = Field(min_length=1, max_length=1)


@pytest.fixture(scope="module")
def chat():
    return Models(ModelsSettings(generate=CHAT)).generator()


def test_a_batch_of_images_is_captioned_in_order():
    red, blue = np.zeros((48, 64, 3), np.uint8), np.zeros((90, 30, 3), np.uint8)
    red[..., 0] = blue[..., 2] = 255
    models = Models(ModelsSettings(caption=VLM, generate=VLM))
    prompt = "What colour is this <image>?"
    captions = models.captioner().caption([red, blue], prompt=prompt, max_tokens=10)
    assert "red" in captions[0].lower()
    assert "blue" in captions[1].lower()
    assert models.generator() is models.captioner()
    assert models.generator().generate("Say hello.", max_tokens=4).text
    held = models.generator().generate(
        prompt[:11], images=[blue], schema=Colour.model_json_schema()
    )
    assert Colour.model_validate_json(held.text).colour == "blue"


def test_the_generator_answers_and_counts(chat):
    reply = chat.generate("What is the capital of France?", system="Be brief.", max_tokens=12)
    assert "Paris" in reply.text
    assert reply.prompt_tokens > chat.count_tokens("What is the capital of France?") > 4
    assert 0 < reply.completion_tokens <= 12
    assert chat.generate("Give JSON.", schema={"type": "object"}, max_tokens=2).text[0] == "{"


@pytest.mark.parametrize("weights", ["full", "auto"])
def test_the_generator_is_held_to_a_schema_that_it_is_not_told(
    chat, weights, tmp_path, monkeypatch
):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path))
    if weights == "auto":
        chat = Models(ModelsSettings(generate=CHAT.changed(weights=weights))).generator()
    reply = chat.generate("Tell a story.", schema=Colour.model_json_schema(), max_tokens=40)
    assert Colour.model_validate_json(reply.text)
    assert "Paris" in chat.generate("What is the capital of France?", max_tokens=8).text


def test_a_schema_allows_no_key_that_it_does_not_name(chat):
    chat.ensure_loaded()
    grammar = chat._grammar(Colour.model_json_schema())
    begun = '{"colour": "red", "sure": [true]'
    assert grammar.allows(chat._tokenizer.encode(begun + "}"))
    assert not grammar.allows(chat._tokenizer.encode(begun + ', "'))


def test_a_schema_that_is_no_grammar_is_only_begun(chat, caplog):
    schema = {"type": "object", "properties": {"a": {"$ref": "#/nowhere"}}}
    assert chat.generate("Give JSON.", schema=schema, max_tokens=1).text.startswith('{"')
    assert "not held to its JSON schema" in caplog.text


def test_the_generator_refuses_what_it_cannot_do(chat):
    with pytest.raises(PromptTooLongError, match="512"):
        chat.generate("word " * 600)
    with pytest.raises(ModelError, match="takes no images"):
        chat.generate("What is it?", images=[np.zeros((8, 8, 3), np.uint8)])
    with pytest.raises(ModelError, match="in time"):
        chat.generate("Tell a long story.", max_tokens=400, timeout=0.01)


def test_seen_text_makes_no_special_token(chat):
    chat.ensure_loaded()
    tokenizer = chat._tokenizer
    sign = " ".join(tokenizer.all_special_tokens)
    assert set(tokenizer.encode(sign)) & set(tokenizer.all_special_ids)
    assert not set(tokenizer.encode(data_block("seen", [sign]))) & set(tokenizer.all_special_ids)


def test_embeddings_keep_their_order_across_batches_and_threads():
    settings = ModelSettings(name="sentence-transformers/all-MiniLM-L6-v2", batch=2)
    embedder = Models(ModelsSettings(embed=settings)).embedder()
    texts = ["A man mops the bathroom floor.", "stock prices " * 400, "cleaning a washroom", ""]
    with ThreadPoolExecutor(4) as pool:
        alone = np.vstack(list(pool.map(lambda text: embedder.embed([text]), texts)))
    vectors = embedder.embed(texts)
    np.testing.assert_allclose(vectors, alone, atol=1e-2 if embedder.device != "cpu" else 1e-4)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1]
    assert embedder.embed([]).shape == (0, 384)


def test_a_missing_folder_is_named(tmp_path):
    models = Models(ModelsSettings(embed=ModelSettings(name=str(tmp_path / "absent"))))
    with pytest.raises(ModelError, match=r"no model folder .*absent"):
        models.embedder().embed(["a"])


def test_pickled_weights_are_not_loaded(tmp_path):
    import torch
    from transformers import AutoTokenizer, BertConfig, BertModel

    from egomas_ros.models.local.base import from_pretrained

    config = BertConfig(hidden_size=8, num_hidden_layers=1, num_attention_heads=1)
    config.save_pretrained(tmp_path)
    from_pretrained(AutoTokenizer, ModelsSettings().embed.name).save_pretrained(tmp_path)
    torch.save(BertModel(config).state_dict(), tmp_path / "pytorch_model.bin")
    models = Models(ModelsSettings(embed=ModelSettings(name=str(tmp_path))))
    with pytest.raises(ModelError, match="safetensors"):
        models.embedder().embed(["a"])
