"""Detectors of both kinds."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers as hf

from egomas_ros.models.interfaces import ModelError
from egomas_ros.models.loading import Models
from egomas_ros.models.local.base import from_pretrained
from egomas_ros.models.local.detection import LocalDetector, choose
from egomas_ros.models.local.pictures import sample_photographs
from egomas_ros.models.local.tuning import BatchLimit
from egomas_ros.perception.sources import Source
from egomas_ros.settings.models import ModelSettings, ModelsSettings
from egomas_ros.settings.team import Team


def test_boxes_are_clipped_and_only_those_of_one_name_suppress_each_other():
    rows = [
        (0.5, 0, [0.5, 0.5, 0.5, 0.5]),
        (0.9, 0, [0.5, 0.5, 0.5, 0.6]),
        (0.6, 1, [0.5, 0.5, 0.5, 0.5]),
        (0.4, 0, [0.0, 1.0, 0.5, 0.5]),
        (0.8, 1, [1.5, 0.5, 0.5, 0.5]),
        (0.1, 1, [0.1, 0.1, 0.1, 0.1]),
        (np.nan, 1, [0.1, 0.1, 0.1, 0.1]),
    ]
    found = choose(*map(np.array, zip(*rows, strict=True)), ["cup", "jar"], 0.3, 0.3)
    assert [(one.name, one.score) for one in found] == [("cup", 0.9), ("jar", 0.6), ("cup", 0.4)]
    assert found[-1].box == (0, 0.75, 0.25, 1)


def test_a_batch_has_one_size_and_halves_when_memory_runs_out():
    tried = []

    def run(images, names):
        tried.append(len(images))
        if len(images) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")
        scores = torch.tensor([[[image[0, 0, 0] / 8]] for image in images])
        return scores, torch.full((len(images), 1, 4), 0.5)

    model = LocalDetector(ModelSettings(name="cramped"))
    model._loaded, model._batch = True, BatchLimit(4)
    model._network = SimpleNamespace(classes=(), most_overlap=0.3, run=run)
    images = [np.full((4, 4 if at < 5 else 6, 3), at, np.uint8) for at in range(7)]
    found = model.detect(images, least=0, names=["cup"])
    assert [one.score * 8 for (one,) in found] == list(range(7))
    assert tried == [4, 2, 2, 1, 2]
    assert model.detect(images[:2], least=0) == [[], []]


def test_a_detector_may_be_left_out_or_shared_but_not_served():
    assert Models(ModelsSettings(detect=None)).detector() is None
    for profile in ("jetson", "server"):
        models = Models(Team(profile=profile).models)
        assert models.detector() is models.finder()
    served = Models(ModelsSettings(find={"name": "mine", "url": "http://127.0.0.1:1/v1"})).finder()
    with pytest.raises(ModelError, match="leave out its url"):
        served.detect([], least=0.5)


@pytest.mark.model
def test_the_default_detector_finds_its_classes():
    detector = Models(ModelsSettings()).detector()
    assert len(detector.classes) == 80
    assert {"sofa", "phone"} <= set(detector.classes) and "door" not in detector.classes
    cat, coffee = Source("sample:cat")._slides()
    blank, sliver = np.zeros((48, 64, 3), np.uint8), cat[:1, ::-1]
    cats, table, nothing, _ = detector.detect([cat, coffee, blank, sliver], least=0.9)
    assert ([one.name for one in cats], nothing) == (["cat"], [])
    cup = next(one for one in table if one.name == "cup")
    assert cup.box == pytest.approx((0.28, 0.05, 0.68, 0.72), abs=0.05)


@pytest.mark.model
def test_the_default_finder_finds_what_is_named():
    finder = Models(ModelsSettings()).finder()
    assert finder.classes == ()
    names = ["ladder", "flag", "saucer", "word " * 30]
    pilot, table = finder.detect(sample_photographs()[:2], least=0.3, names=names)
    assert [one.name for one in pilot + table] == ["flag", "saucer"]
    assert table[0].box == pytest.approx((0.13, 0.18, 0.8, 0.98), abs=0.05)


@pytest.mark.model
def test_owlv2_gives_the_boxes_and_scores_that_transformers_does(tmp_path):
    """With random weights, and OWL-ViT's tokenizer."""
    torch.manual_seed(0)
    size = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    size |= {"num_attention_heads": 2}
    vision = size | {"image_size": 64, "patch_size": 16}
    config = hf.Owlv2Config(text_config=size, vision_config=vision, projection_dim=16)
    model = hf.Owlv2ForObjectDetection(config).eval()
    for name, weights in model.named_parameters():
        if "_head" in name:
            torch.nn.init.normal_(weights, std=0.1)
    tokenizer = from_pretrained(hf.AutoTokenizer, ModelsSettings().find.name)
    processor = hf.Owlv2Processor(
        hf.Owlv2ImageProcessor(size={"height": 64, "width": 64}), tokenizer
    )
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    image = np.random.default_rng(0).integers(0, 255, (32, 64, 3), np.uint8)
    found = LocalDetector(ModelSettings(name=str(tmp_path))).detect([image], least=0, names=["cup"])
    output = model(**processor(text=[["a photo of a cup"]], images=image, return_tensors="pt"))
    (own,) = processor.post_process_grounded_object_detection(output, 0, [(32, 64)])
    boxes = (own["boxes"] / torch.tensor([64, 32, 64, 32])).clamp(0, 1)
    assert found[0]
    for one in found[0]:
        at = (boxes - torch.tensor(one.box)).abs().sum(1).argmin()
        assert one.box == pytest.approx(boxes[at].tolist(), abs=0.01)
        assert one.score == pytest.approx(own["scores"][at].item(), abs=0.01)
