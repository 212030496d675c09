import pytest
import torch
import torchvision

from shapecore.networks.alexnet import imagenet_alexnet
from shapecore.networks.cnn_svm import CnnSvm
from shapecore.networks.deeppano import DeepPano
from shapecore.networks.dense import relu_dense
from shapecore.networks.depthpano import DepthPano, blend_pool


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


@pytest.mark.parametrize("training", [True, False])
def test_folding_keeps_the_outputs_and_every_gradient(training):
    network = CnnSvm(10, torch.rand(12, 6, 6)).double().train(training)
    for layer in network.convolutions:
        torch.nn.init.normal_(layer.bias)  # the biases are what make the borders differ
    images, direction = torch.rand(4, 12, 6, 6).double().requires_grad_(), torch.randn(4, 128).double()
    inputs = [images, *(each for name, each in network.named_parameters() if not name.startswith("head"))]
    folded, literal = network.features(images), network.layer_by_layer(images)
    torch.testing.assert_close(folded, literal, rtol=1e-10, atol=1e-10)
    gradients = [torch.autograd.grad(each, inputs, direction) for each in (folded, literal)]
    torch.testing.assert_close(*gradients, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(("shapes", "shift"), [(1, 0), (7, 0), (16, 0), (5, 9), (5, -9)])
def test_the_dense_kernel_gives_torchs_gradients(shapes, shift):
    maps, weights = (torch.randn(shapes, 20, 9) + shift).requires_grad_(), torch.randn(20, 9, 37).requires_grad_()
    direction = torch.randn(shapes, 37)
    outputs = relu_dense(maps.clone(), weights), torch.einsum("npc,pcf->nf", maps.relu(), weights)
    found = [(each, *torch.autograd.grad(each, [maps, weights], direction)) for each in outputs]
    torch.testing.assert_close(*found, rtol=1e-4, atol=1e-4)


def test_cnn_svm_has_the_papers_sizes():
    with torch.device("meta"):
        network = CnnSvm(10, maps := torch.zeros(12, 32, 32))
        sizes = [(maps := layer(maps)).shape for layer in network.convolutions]
    assert sizes == [(8, 33, 33), (32, 34, 34), (128, 35, 35), (512, 36, 36)]
    assert sum(each.numel() for each in network.convolutions.parameters()) == 280_616
    assert network.dense.numel() == 36 * 36 * 512 * 128


def test_blend_pooling_is_a_maximum_over_each_shapes_views():
    maps = torch.tensor([[1, 9], [5, 2], [3, 3], [0, 0], [-1, 4], [7, -2]])
    assert blend_pool(maps).tolist() == [[5, 9], [7, 4]]


@pytest.mark.parametrize(("layer", "cut"), [(None, 5), ("conv2", 2), ("fc7", 7)])
def test_alexnet_equals_three_separate_branches(layer, cut):
    network, images = DepthPano(10, blend_after=layer).eval(), torch.randn(2, 3, 65, 160)
    branches = [network.backbone[:cut](network.as_pictures(images[:, k : k + 1])) for k in range(3)]
    torch.testing.assert_close(network(images), network.backbone[cut:](torch.stack(branches).amax(0)))
    assert network.as_pictures(images).shape == (6, 1, 227, 227)
    assert [block[0].out_channels for block in network.backbone[:5]] == [96, 256, 384, 384, 256]


def test_a_timm_backbone_blends_its_last_map_and_describes_each_view():
    network, images = DepthPano(7, "resnet18").eval(), torch.randn(2, 3, 65, 160)
    maps = torch.stack([network.backbone.forward_features(images[:, k : k + 1]) for k in range(3)], dim=1)
    found = network.describe(images)
    torch.testing.assert_close(found["scores"], network.backbone.forward_head(maps.amax(1)))
    torch.testing.assert_close(found["fc7"], maps.mean((3, 4)))
    torch.testing.assert_close(found["pooled"], maps.amax(1).mean((2, 3)))
    assert (found["fc6"].shape, found["fc8"].shape) == ((2, 3, 256), (2, 3, 7))


def test_a_head_with_positions_starts_as_the_average_and_sees_the_whole_map():
    networks = []
    for positions in (None, (3, 5)):
        torch.manual_seed(0)
        networks.append(DepthPano(None, "resnet10t", positions=positions).eval())
    images = torch.randn(2, 3, 65, 160)
    averaged, whole = (network.describe(images) for network in networks)
    torch.testing.assert_close(whole["scores"], averaged["scores"], atol=1e-5, rtol=1e-4)
    maps = networks[0].backbone.forward_features(networks[0].as_pictures(images))
    torch.testing.assert_close(whole["pooled"], maps.unflatten(0, (2, 3)).amax(1).flatten(1))
    with pytest.raises(ValueError, match="for a ResNet"):
        DepthPano(10, "mobilenetv3_small_050", positions=(3, 5))


def test_an_unknown_layer_is_refused():
    with pytest.raises(ValueError, match="layer4"):
        DepthPano(10, "resnet18", blend_after="conv5")


def test_renaming_torchvisions_alexnet_keeps_its_function(monkeypatch):
    source = torchvision.models.alexnet().eval()
    monkeypatch.setattr(torchvision.models, "alexnet", lambda weights: source)
    pictures = torch.randn(2, 3, 227, 227)
    torch.testing.assert_close(imagenet_alexnet().eval()(pictures), source(pictures))


def test_deeppano_sees_only_z_and_ignores_a_shift():
    network, images = DeepPano(10, hidden=32).eval(), torch.randn(1, 3, 64, 160)
    turned = torch.cat([torch.zeros(1, 2, 64, 160), images[:, 2:].roll(48, dims=3)], dim=1)
    torch.testing.assert_close(network(turned), network(images))
    assert not torch.allclose(network(images.flip(2)), network(images), atol=1e-3)
