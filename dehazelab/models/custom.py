"""Any ``nn.Module`` of a user's, unchanged, as a ``Network``."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from dehazelab.errors import UserError, require
from dehazelab.io.locations import search_working_folder
from dehazelab.network import Network, Prediction, crop_like, pad_to_multiple

CUSTOM = "custom"
"""The model's name in a config or a weights file. Its ``target`` argument names the class."""

type ModelClass = Callable[..., nn.Module] | str
"""A class or a factory, or the dotted path to one."""


def import_target(target: str, key: str = "model.target") -> Any:
    """Import what the user named by a dotted path, from the working folder or an installed package.

    Never pass a path that a file names.
    """
    search_working_folder()
    try:
        return resolve_name(target)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise UserError(
            f"{key}: cannot import '{target}' ({error}).\n"
            "Give FILE.CLASS, such as my_net.MyNet for my_net.py in the working folder."
        ) from error


def dotted_path(model_class: ModelClass) -> str:
    if isinstance(model_class, str):
        return model_class
    return f"{model_class.__module__}.{model_class.__qualname__}"


class CustomNetwork(Network):
    """Adapts a module that maps N×3×H×W images to images.

    The module may return a tensor, a list or tuple of scales, or a dict. The result is its one
    three-channel tensor of the input's size, and smaller ones become ``Prediction.scales``.

    Args:
        module: The user's network.
        pad_multiple: Inputs are padded until their sides are multiples of this.
        input_range: The values of black and white in the module's input.
        output_range: The same for its output; by default, the input's.
        output_key: The index or key of the result, where several outputs have the input's size.
    """

    def __init__(
        self,
        module: nn.Module,
        pad_multiple: int = 1,
        input_range: Sequence[float] = (0, 1),
        output_range: Sequence[float] | None = None,
        output_key: int | str | None = None,
    ) -> None:
        super().__init__()
        output_range = output_range or input_range
        require(isinstance(module, nn.Module), "model.target must make a torch.nn.Module.")
        require(
            isinstance(pad_multiple, int) and pad_multiple > 0,
            "model.pad_multiple is a whole number, such as 8.",
        )
        require(
            all(map(_is_range, (input_range, output_range))),
            "model.input_range and model.output_range are black and white, such as [-1,1].",
        )
        self.module, self.multiple, self.output_key = module, pad_multiple, output_key
        self.input_range, self.output_range = tuple(input_range), tuple(output_range)
        if any(is_lazy(p) or name.endswith("weight_g") for name, p in module.named_parameters()):
            # Lazy layers have no shapes, and weight_norm cannot be copied, until they have run.
            was_training = module.training
            with torch.no_grad(), suppress(RuntimeError):
                module.eval()(torch.zeros(1, 3, *[max(pad_multiple, 64)] * 2))
            module.train(was_training)

    def to(self, *arguments: Any, memory_format: Any = None, **options: Any) -> Self:
        """Keep the layout that the module was written for: ``view()`` fails on channels-last."""
        return super().to(*arguments, **options)

    def forward(self, hazy: Tensor) -> Prediction:
        padded = pad_to_multiple(hazy, self.multiple) if self.multiple > 1 else hazy
        black, white = self.input_range
        returned = self.module((padded * (white - black) + black).contiguous())
        black, white = self.output_range
        image, *coarser = ((x - black) / (white - black) for x in self._images(returned, padded))
        scales = tuple(_crop_scale(scale, padded, hazy) for scale in coarser)
        return Prediction(crop_like(image, hazy), scales=scales)

    def _images(self, returned: Any, like: Tensor) -> list[Tensor]:
        """The result, then the coarser scales."""
        if isinstance(returned, Tensor):
            returned = {self.output_key: returned}  # as many do in evaluation mode alone
        outputs = dict(returned if isinstance(returned, Mapping) else enumerate(returned or ()))
        key, found = self.output_key, _colour_images(list(outputs.values()))
        if isinstance(key, int) and key < 0 and key not in outputs:
            key += len(outputs)
        is_known = key is None or key in outputs
        require(is_known, f"model.output_key is one of {list(outputs)}, not {key!r}.")
        chosen = found if key is None else _colour_images(outputs[key])
        whole = [x for x in chosen if x.shape[2:] == like.shape[2:]]
        if not whole:
            sizes = [tuple(x.shape[2:]) for x in chosen] or "no N×3×H×W image"
            raise UserError(
                f"For an image of {tuple(like.shape[2:])}, the network returns {sizes}. "
                "If it needs sizes that are a multiple of something, set model.pad_multiple."
            )
        if len(whole) > 1 and key is None:
            raise UserError(
                f"The network returns {len(whole)} images of the input's size. "
                f"Set model.output_key to the result's, which is one of {list(outputs)}."
            )
        return [whole[-1], *(x for x in found if x.shape[3] < like.shape[3])]


def _is_range(values: Any) -> bool:
    match values:
        case [int() | float() as black, int() | float() as white]:
            return black < white
    return False


def _colour_images(value: Any) -> list[Tensor]:
    if isinstance(value, list | tuple):
        return [image for item in value for image in _colour_images(item)]
    return [value] if isinstance(value, Tensor) and value.ndim == 4 and value.shape[1] == 3 else []


def _crop_scale(scale: Tensor, padded: Tensor, image: Tensor) -> Tensor:
    rows, columns = (scale.shape[n] * image.shape[n] // padded.shape[n] for n in (2, 3))
    return scale[..., :rows, :columns]
