"""Times PyTorch on the benchmark's fused cases, models, programs and stalls, and prints one JSON object a case."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import torch
import torchaudio

ELEMENTS = 1 << 26
CHANNELS = 256
SAMPLES = 7

Call = Callable[[], object]


def noise(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return torch.randn(*shape, device="cuda", dtype=dtype)


def filtering(n: int) -> Call:
    x, response = noise(ELEMENTS // n, n), noise(n // 2 + 1, dtype=torch.complex64)
    return lambda: torch.fft.irfft(torch.fft.rfft(x) * response, n)


def causal(x: torch.Tensor, kernel: torch.Tensor) -> torch.Tensor:
    n = 2 * x.shape[-1]
    return torch.fft.irfft(torch.fft.rfft(x, n) * torch.fft.rfft(kernel, n), n)[..., : n // 2]


def long_conv(n: int) -> Call:
    x, kernel = noise(ELEMENTS // n // CHANNELS, CHANNELS, n), noise(CHANNELS, n)
    return lambda: causal(x, kernel)


def long_conv_train(n: int) -> Call:
    x = noise(ELEMENTS // n // CHANNELS, CHANNELS, n).requires_grad_()
    kernel, upstream = noise(CHANNELS, n).requires_grad_(), torch.randn_like(x)
    return lambda: torch.autograd.grad(causal(x, kernel), (x, kernel), upstream)


def stft(n: int) -> Call:
    x, window = noise(64, 480_000), torch.hann_window(n, device="cuda")
    return lambda: torch.stft(x, n, 2 * n // 5, window=window, return_complex=True)


def istft(n: int, clips: int = 64) -> Call:
    hop, window = 2 * n // 5, torch.hann_window(n, device="cuda")
    spectra = noise(clips, n // 2 + 1, 480_000 // hop + 1, dtype=torch.complex64)
    return lambda: torch.istft(spectra, n, hop, window=window)


def pcm16(n: int) -> Call:
    samples = torch.randint(-30_000, 30_000, (32, n), device="cuda", dtype=torch.int16)
    return lambda: torch.fft.rfft(samples.float())


def gated(n: int) -> Call:
    x, before, after = (noise(ELEMENTS // n // CHANNELS, CHANNELS, n) for _ in range(3))
    kernel = noise(CHANNELS, n)
    return lambda: after * causal(before * x, kernel)


def spectral_conv(x: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    half, columns = weights.shape[2] // 2, weights.shape[3]
    spectrum = torch.fft.rfft2(x)
    kept = torch.cat([spectrum[..., -half:, :columns], spectrum[..., :half, :columns]], 2)
    mixed, result = torch.einsum("bixy,ioxy->boxy", kept, weights), torch.zeros_like(spectrum)
    result[..., -half:, :columns], result[..., :half, :columns] = mixed.split(half, 2)
    return torch.fft.irfft2(result, s=x.shape[2:])


def fno(n: int) -> Call:
    x, weights = noise(32, 64, n, n), noise(64, 64, 32, 16, dtype=torch.complex64)
    return lambda: spectral_conv(x, weights)


def fno_train(n: int) -> Call:
    x = noise(32, 64, n, n).requires_grad_()
    weights = noise(64, 64, 32, 16, dtype=torch.complex64).requires_grad_()
    upstream = torch.randn_like(x)
    return lambda: torch.autograd.grad(spectral_conv(x, weights), (x, weights), upstream)


CASES: list[tuple[str, Callable[[int], Call], list[int]]] = [
    ("filter/", filtering, [1024, 4096, 16384, 1 << 20]),
    ("longconv/", long_conv, [1024, 4096]),
    ("longconv-train/", long_conv_train, [4096, 65536]),
    ("stft/", stft, [400]),
    ("istft/", istft, [400]),
    ("call/pcm16-", pcm16, [32768]),
    ("gated/", gated, [4096]),
    ("fno2d/128x", fno, [128]),
    ("fno2d-train/128x", fno_train, [128]),
]


def log_power(x: torch.Tensor, window: torch.Tensor) -> torch.Tensor:
    spectrum = torch.fft.rfft(x * window)
    return (spectrum.real.square() + spectrum.imag.square() + 1e-9).log()


def magnitude(x: torch.Tensor) -> torch.Tensor:
    return torch.fft.rfft(x).abs()


def deblur(x: torch.Tensor, response: torch.Tensor) -> torch.Tensor:
    return torch.fft.irfft2(torch.fft.rfft2(x) * response)


def interleaved(x: torch.Tensor) -> torch.Tensor:
    return torch.view_as_real(torch.fft.fft(torch.view_as_complex(x)))


def stft_loss(prediction: torch.Tensor, target: torch.Tensor, *windows: torch.Tensor) -> torch.Tensor:
    terms = []
    for (n, hop), window in zip([(1024, 120), (2048, 240), (512, 50)], windows):
        spectra = (torch.stft(x, n, hop, len(window), window, return_complex=True) for x in (prediction, target))
        found, wanted = ((z.real.square() + z.imag.square()).clamp_min(1e-7).sqrt() for z in spectra)
        terms.append((wanted - found).norm() / wanted.norm() + (wanted.log() - found.log()).abs().mean())
    return sum(terms) / len(terms)


def applied(function: Callable[..., torch.Tensor], *inputs: torch.Tensor) -> Call:
    return lambda: function(*inputs)


def trained(function: Callable[..., torch.Tensor], x: torch.Tensor, *others: torch.Tensor) -> Call:
    x.requires_grad_()
    return lambda: torch.autograd.grad(function(x, *others).mean(), x)


def log_mel() -> Callable[[torch.Tensor], torch.Tensor]:
    mel = torchaudio.transforms.MelSpectrogram(16_000, 400, hop_length=160, n_mels=80).cuda()
    return lambda x: mel(x).clamp_min(1e-10).log()


def masked_istft() -> Call:
    spectra, mask = noise(64, 3001, 201, dtype=torch.complex64).mT, noise(201, 1)
    window = torch.hann_window(400, device="cuda")
    return lambda: torch.istft(spectra * mask, 400, 160, window=window)


def loss_train() -> Call:
    windows = (torch.hann_window(taps, device="cuda") for taps in (600, 1200, 240))
    return trained(stft_loss, noise(16, 24_000), noise(16, 24_000), *windows)


PROGRAMS: dict[str, Callable[[], Call]] = {
    "expr/log-power": lambda: applied(log_power, noise(16384, 4096), noise(4096)),
    "expr/log-power-train": lambda: trained(log_power, noise(16384, 4096), noise(4096)),
    "expr/magnitude": lambda: applied(magnitude, noise(16384, 4096)),
    "expr/filter-by-hand": lambda: filtering(4096),
    "expr/deblur-512": lambda: applied(deblur, noise(256, 512, 512), noise(512, 257, dtype=torch.complex64)),
    "expr/interleaved-fft": lambda: applied(interleaved, noise(8192, 4096, 2)),
    "expr/masked-istft": masked_istft,
    "batch/log-mel": lambda: applied(log_mel(), noise(64, 480_000)),
    "batch/log-mel-train": lambda: trained(log_mel(), noise(64, 480_000)),
    "loss-train/24000": loss_train,
    "call/rfft-1024": lambda: applied(torch.fft.rfft, noise(1, 1024)),
    "call/fft2-512x512": lambda: applied(torch.fft.fft2, noise(512, 512, dtype=torch.complex64)),
    "clip/log-mel": lambda: applied(log_mel(), noise(1, 480_000)),
    "clip/istft": lambda: istft(400, clips=1),
}


def sample_ms(call: Call, calls: int) -> float:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    for _ in range(calls):
        call()
    end.record()
    end.synchronize()
    return start.elapsed_time(end) / calls


def measure(name: str, call: Call) -> dict[str, object]:
    torch.cuda.reset_peak_memory_stats()
    sample_ms(call, 3)
    peak_bytes = torch.cuda.max_memory_allocated()
    calls = int(50 / sample_ms(call, 3)) + 1
    ms = statistics.median(sample_ms(call, calls) for _ in range(SAMPLES))
    gpu = torch.cuda.get_device_name()
    return {"case": name, "ms": ms, "peak_bytes": peak_bytes, "gpu": gpu, "torch": torch.__version__}


def total_ms(function: Callable[[torch.Tensor], object], inputs: list[torch.Tensor]) -> float:
    """Waits for each call."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    for x in inputs:
        function(x)
        torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e3


def first_calls() -> None:
    """The cases build on each other, and need a new process."""

    def report(name: str, function: Callable[[torch.Tensor], object], inputs: list[torch.Tensor]) -> None:
        line = {"case": f"first/{name}", "ms": total_ms(function, inputs), "gpu": torch.cuda.get_device_name()}
        print(json.dumps(line | {"torch": torch.__version__}))

    def reverb(x: torch.Tensor, taps: int) -> torch.Tensor:
        return torchaudio.functional.fftconvolve(x, response[:, :taps])

    clips, response = [noise(1, 16_000 + (7919 * i * i + 160 * i) % 176_000) for i in range(200)], noise(1, 48_000)
    report("8-lengths", torch.fft.rfft, [noise(8, n) for n in (1024, 400, 1000, 1009, 4096, 48_000, 480_000, 100_003)])
    report("40-clips-rfft", torch.fft.rfft, clips[:40])
    report("40-clips-reverb", lambda x: reverb(x, 8000), clips[:40])
    total_ms(torch.fft.rfft, clips)
    report("200-clips-again", torch.fft.rfft, clips)
    report("log-mel", log_mel(), [noise(1, 480_000)])
    report("200-reverbs", lambda x: reverb(x, x.shape[1] // 4), clips)


def main() -> None:
    if sys.argv[1:] == ["--story"]:
        return first_calls()
    # The driver's cache starts empty, but stays on: cuFFT needs it to share kernels between lengths.
    with tempfile.TemporaryDirectory() as cache:
        subprocess.run([sys.executable, __file__, "--story"], env=os.environ | {"CUDA_CACHE_PATH": cache}, check=True)
    for prefix, prepare, sizes in CASES:
        for size in sizes:
            print(json.dumps(measure(f"{prefix}{size}", prepare(size))))
    for name, program in PROGRAMS.items():
        print(json.dumps(measure(name, program())))


if __name__ == "__main__":
    main()
