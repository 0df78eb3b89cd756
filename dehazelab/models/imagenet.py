"""ImageNet weights from Hugging Face, and the normalisation that they expect."""

from safetensors.torch import load_file
from torch import Tensor, nn

from dehazelab.errors import UserError


def normalise(image: Tensor) -> Tensor:
    mean = image.new_tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
    deviation = image.new_tensor([0.229, 0.224, 0.225]).view(3, 1, 1)
    return (image - mean) / deviation


def load_published(module: nn.Module, repository: str, otherwise: str) -> None:
    """Fill every tensor of ``module``. ``otherwise`` tells a user who is offline what to do."""
    from huggingface_hub import hf_hub_download  # here, since trained weights never need it

    try:
        tensors = load_file(hf_hub_download(repository, "model.safetensors"))
    except Exception as error:  # the hub's errors share no base class with its HTTP client's
        raise UserError(
            f"Could not download {repository} from Hugging Face ({type(error).__name__}). "
            f"Check the connection, or {otherwise}."
        ) from error
    module.load_state_dict({name: tensors[name] for name in module.state_dict()})
