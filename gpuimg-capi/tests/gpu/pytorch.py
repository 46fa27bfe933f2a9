"""A PyTorch tensor goes through the C interface and back, on PyTorch's own stream. The argument is libgpuimg.so."""

import ctypes
import sys
from ctypes import byref, c_char_p, c_size_t, c_uint32, c_void_p

import torch

GPUIMG_F32: int = 4
library: ctypes.CDLL = ctypes.CDLL(sys.argv[1])
library.gpuimg_error_message.restype = c_char_p


class Stream(ctypes.Structure):
    _fields_ = [("device", c_void_p), ("handle", c_void_p)]


class View(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("pitch", c_size_t)] + [
        (name, c_uint32) for name in ["width", "height", "sample", "channels", "flags"]
    ]


def check(status: int) -> None:
    assert status == 0, library.gpuimg_error_message().decode()


def view_of(tensor: torch.Tensor) -> View:
    height, width, channels = tensor.shape
    return View(tensor.data_ptr(), 4 * tensor.stride(0), width, height, GPUIMG_F32, channels, 0)


device, median = c_void_p(), c_void_p()
check(library.gpuimg_device_open(b"cuda", byref(device)))
check(library.gpuimg_pipeline_create((c_char_p * 1)(b"median:5"), c_size_t(1), None, None, byref(median)))

with torch.cuda.stream(torch.cuda.Stream()):
    src = torch.randn(300, 500, 3, device="cuda")[7:, 5:-2]
    dst = torch.empty(src.shape, device="cuda")
    stream = Stream(device, torch.cuda.current_stream().cuda_stream)
    check(library.gpuimg_run(median, stream, byref(view_of(src)), c_size_t(1), byref(view_of(dst)), c_size_t(1)))

    padded = torch.nn.functional.pad(src.permute(2, 0, 1), (2, 2, 2, 2), mode="replicate")
    expected = padded.unfold(1, 5, 1).unfold(2, 5, 1).flatten(3).median(3).values.permute(1, 2, 0)
    assert torch.equal(dst, expected)
print("a PyTorch tensor goes through and back")
