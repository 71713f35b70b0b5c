#!/usr/bin/env python3
"""Writes tests/data/pytorch/spectral_conv2d.safetensors. Needs torch, numpy and safetensors.

The file holds a SpectralConv2d with the parameters of the original FNO, an input and its output.
The weights are there twice: as PyTorch keeps them, and converted as our documentation says.
"""

from pathlib import Path

import torch
from safetensors.torch import save_file


class SpectralConv2d(torch.nn.Module):
    def __init__(self, channels_in, channels_out, modes1, modes2):
        super().__init__()
        shape = (channels_in, channels_out, modes1, modes2)
        self.weights1 = torch.nn.Parameter(torch.randn(shape, dtype=torch.cfloat))
        self.weights2 = torch.nn.Parameter(torch.randn(shape, dtype=torch.cfloat))

    def forward(self, x):
        _, channels_out, modes1, modes2 = self.weights1.shape
        spectrum = torch.fft.rfft2(x)
        mixed = spectrum.new_zeros(len(x), channels_out, *spectrum.shape[2:])
        for rows, weights in (slice(modes1), self.weights1), (slice(-modes1, None), self.weights2):
            block = spectrum[:, :, rows, :modes2]
            mixed[:, :, rows, :modes2] = torch.einsum("birc,iorc->borc", block, weights)
        return torch.fft.irfft2(mixed, s=x.shape[2:])


torch.manual_seed(0)
conv = SpectralConv2d(3, 2, modes1=2, modes2=3)
x = torch.randn(2, 3, 8, 8)
weight = torch.cat([conv.weights2, conv.weights1], dim=2)
tensors = {
    "weights1": torch.view_as_real(conv.weights1),
    "weights2": torch.view_as_real(conv.weights2),
    "weight_re": weight.real,
    "weight_im": weight.imag,
    "input": x,
    "output": conv(x),
}
save_file(
    {name: tensor.detach().contiguous() for name, tensor in tensors.items()},
    Path(__file__).parent.parent / "tests/data/pytorch/spectral_conv2d.safetensors",
    metadata={"torch": torch.__version__},
)
