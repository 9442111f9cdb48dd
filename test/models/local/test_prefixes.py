"""Questions about one image share its reading, and get what transformers' own loop gives."""

import numpy as np
import pytest

from egomas_ros.models.interfaces import PromptTooLongError, Viewer
from egomas_ros.models.local.chat import LocalChat
from egomas_ros.perception.sources import Source
from egomas_ros.settings.models import ModelSettings

pytestmark = pytest.mark.model

VLM = ModelSettings(name="HuggingFaceTB/SmolVLM-256M-Instruct", image_side=192, context=512)


def test_replies_are_those_of_transformers_with_guesses_right_or_wrong(monkeypatch):
    model, (cat, coffee) = LocalChat(VLM), Source("sample:cat")._slides()
    clips = [([cat], "Describe it."), ([coffee, cat], "What is this?"), ([cat], "Which animal?")]
    first = model.caption_clips(clips, max_tokens=7)
    assert model.caption_clips(clips[::-1], max_tokens=7) == first[::-1]
    monkeypatch.setattr(model._reader._guesser, "guess", lambda _, most: [100] * most)
    assert model.caption_clips(clips[:2], max_tokens=7) == first[:2]
    with pytest.raises(PromptTooLongError):
        model.generate("word " * 600, images=[cat])
    model._reader = None
    assert model.caption_clips(clips, max_tokens=7) == first


def test_an_image_is_encoded_once_for_all_that_is_asked():
    model = LocalChat(VLM.model_copy(update={"weights": "auto"}))
    model.ensure_loaded()
    passes, (cat, _) = [], Source("sample:cat")._slides()
    model._model.model.vision_model.register_forward_hook(lambda *_: passes.append(1))
    assert isinstance(model, Viewer)
    ((is_cat, is_car),) = model.chances_of_yes([cat], ["Is this a cat?", "Is there a red car?"])
    assert is_car < 0.5 < is_cat
    (said,) = model.caption([np.array(cat)], prompt="Which animal?", max_tokens=6, full_size=True)
    assert "cat" in said.lower()
    assert model.chance_of_yes(cat, "Is this a cat?") == pytest.approx(is_cat, abs=0.05)
    assert (model.chances_of_yes([cat], []), len(passes)) == ([[]], 1)
