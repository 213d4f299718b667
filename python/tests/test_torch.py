# SPDX-License-Identifier: GPL-3.0-or-later
"""Imported PyTorch modules give PyTorch's outputs."""

import pytest
import voxlime
from numpy.testing import assert_allclose

torch = pytest.importorskip("torch")
nn, functional = torch.nn, torch.nn.functional


class Custom(nn.Module):
    def __init__(self, finish=lambda x, _: x):
        super().__init__()
        self.conv, self.dense, self.finish = nn.Conv2d(1, 4, (4, 3), padding="same"), nn.Linear(4 * 8, 3), finish

    def forward(self, x):
        hidden = functional.max_pool2d(self.conv((x.unsqueeze(1) - 0.5) / 2), 2).relu()
        hidden = self.finish(hidden, hidden.shape)
        return self.dense(hidden.mean(2).permute(0, 2, 1).reshape(x.size(0), -1)).softmax(dim=-1)


MODULES = {
    "sequential": lambda: nn.Sequential(
        nn.Conv2d(1, 6, 3),
        nn.BatchNorm2d(6),
        nn.ReLU(inplace=True),
        nn.MaxPool2d(3, 2, 1),
        nn.ZeroPad2d((1, 0, 0, 2)),
        nn.Conv2d(6, 6, 3, groups=3, bias=False),
        nn.AvgPool2d(2),
        nn.LeakyReLU(0.2),
        nn.Dropout2d(),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Dropout(),
        nn.Linear(6, 2),
        nn.Sigmoid(),
    ),
    "one-dimensional": lambda: nn.Sequential(
        nn.Conv1d(24, 5, 3, dilation=2), nn.PReLU(), nn.AdaptiveMaxPool1d(2), nn.Flatten(), nn.Linear(10, 3)
    ),
    "custom": Custom,
}


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("name", MODULES)
def test_import_equals_pytorch(name):
    torch.manual_seed(0)
    module, batch = MODULES[name](), torch.randn(3, 24, 16)
    inputs = batch[:, None] if name == "sequential" else batch
    module(inputs)  # Moves the running statistics.
    model = voxlime.Model.from_torch(module, (24, 16))
    assert module.training
    assert_allclose(model.predict(batch), module.eval()(inputs).detach(), atol=1e-5)


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize(
    ("finish", "message"),
    [(lambda x, _: functional.gelu(x), "operator gelu"), (lambda x, _: x + x.relu(), "operator add: .*branch")],
)
def test_an_unsupported_module_names_the_cause_and_the_alternative(finish, message):
    with pytest.raises(voxlime.UnsupportedOperatorError, match=message + ".*explain_model"):
        voxlime.Model.from_torch(Custom(finish), (24, 16))
