"""The fast parts give what transformers' own give, on tiny networks with random weights."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import transformers as hf

from egomas_ros.models.local.kernels import cpu, linear, resnet, towers
from egomas_ros.models.local.kernels.decoder import PackedRow, Run
from egomas_ros.models.local.kernels.guessing import Guesser
from egomas_ros.models.local.tuning import has_int8

on_x86 = pytest.mark.skipif(not has_int8(), reason="needs an x86 CPU")


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def error(got, expected):
    return float((got - expected).norm() / expected.norm())


@on_x86
@pytest.mark.parametrize("vnni", {False, cpu.has_vnni()})
@pytest.mark.parametrize("width", [512, 264])
def test_a_huge_value_does_not_drown_its_token_or_the_others(width, vnni, monkeypatch):
    monkeypatch.setattr(linear, "has_vnni", lambda: vnni)
    model, tokens = torch.nn.Sequential(torch.nn.Linear(width, 256)), torch.randn(2, 3, width)
    tokens[0, 0, 5], tokens[0, 1] = 5000, 0
    expected = model(tokens)
    linear.use_int8(model, spare="nothing")
    assert isinstance(model[0], linear.Int8Linear)
    got = model(tokens)
    assert max(map(error, got.flatten(0, 1), expected.flatten(0, 1))) < 0.03


@on_x86
@pytest.mark.parametrize("activation", ["quick_gelu", "gelu_pytorch_tanh"])
def test_a_vision_tower_keeps_its_output(activation):
    size = {"hidden_size": 256, "intermediate_size": 256, "num_hidden_layers": 1}
    size |= {"num_attention_heads": 4, "hidden_act": activation}
    vision = size | {"image_size": 64, "patch_size": 4}
    model = hf.SiglipModel(hf.SiglipConfig(text_config=size, vision_config=vision)).eval()
    pixels = torch.randn(2, 3, 64, 64)
    expected = model.vision_model(pixels).last_hidden_state
    towers.speed_up(model)
    assert 0 < error(model.vision_model(pixels).last_hidden_state, expected) < 0.03


@pytest.fixture
def backbone():
    config = hf.ResNetConfig(embedding_size=16, hidden_sizes=[64, 128], depths=[2, 2])
    backbone = hf.ResNetBackbone(config).eval()
    for norm in backbone.modules():
        if isinstance(norm, torch.nn.BatchNorm2d):
            for values in (norm.weight, norm.running_var):
                values.uniform_(0.5, 1.5)
            for values in (norm.bias, norm.running_mean):
                values.normal_(0, 0.2)
    return backbone


@pytest.mark.parametrize("size", [(64, 48), (37, 50), (1, 1)])
def test_folding_changes_nothing(backbone, size):
    pixels = torch.randn(2, 3, *size)
    assert resnet.can_fold(backbone)
    assert error(resnet.FoldedResNet(backbone)(pixels)[0], backbone(pixels).feature_maps[-1]) < 1e-5


@pytest.mark.skipif(not cpu.has_vnni(), reason="needs a CPU with VNNI")
def test_eight_bits_change_little(backbone):
    sample, pixels = torch.rand(2, 1, 3, 75, 64) * 4 - 2
    rounded = resnet.Int8ResNet(resnet.FoldedResNet(backbone), [sample])
    assert 0 < error(rounded(pixels)[0], backbone(pixels).feature_maps[-1]) < 0.08


def test_texts_in_one_row_see_only_their_own_past():
    size = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2}
    config = hf.LlamaConfig(
        vocab_size=8, num_attention_heads=4, num_key_value_heads=2, initializer_range=0.3, **size
    )
    decoder = hf.LlamaModel(config).eval()
    prefix, first, second, wrong, more = (torch.randn(n, 32) for n in (5, 3, 4, 2, 200))

    def alone(*parts):
        states = decoder(inputs_embeds=torch.cat(parts)[None]).last_hidden_state[0]
        return states[-len(parts[-1]) :]

    row = PackedRow(decoder)
    states = row.feed([Run(0, 0, 0, prefix), Run(1, 0, 5, first), Run(2, 0, 5, second)])
    assert error(states[5:8], alone(prefix, first)) < 1e-4
    assert error(states[8:], alone(prefix, second)) < 1e-4
    row.feed([Run(1, 0, 8, wrong), Run(2, 0, 9, wrong)])
    row.take_back(12, 14)
    assert error(row.feed([Run(1, 0, 8, more)]), alone(prefix, first, more)) < 1e-4
    since = len(row)
    row.restore(3, row.save(0))
    assert error(row.feed([Run(4, 3, 5, second)], since), alone(prefix, second)) < 1e-4


@on_x86
@pytest.mark.skipif(sys.platform != "linux", reason="needs OpenMP")
def test_one_thread_holds_for_this_thread_and_this_block():
    before = torch.get_num_threads()
    with cpu.one_thread(), ThreadPoolExecutor(1) as other:
        assert torch.get_num_threads() == 1
        assert other.submit(torch.get_num_threads).result() == before
    assert torch.get_num_threads() == before


def test_a_guess_follows_the_longest_match():
    guesser = Guesser()
    guesser.learn([1, 2, 3, 4, 5, 6, 7, 8, 9], start=6)
    guesser.learn([0, 5, 6, 1], start=3)
    assert guesser.guess([1, 2, 3, 4, 5, 6], 2) == [7, 8]
    assert guesser.guess([9, 5, 6], 5) == [1]
    assert guesser.guess([4, 4], 5) == guesser.guess([5, 6], -1) == []
