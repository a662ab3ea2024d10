"""Runs pretrained encoders on windows of unequal length, so that padding changes nothing."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn.functional import gelu
from torch.nn.utils.rnn import pad_sequence

from xcorpus import SAMPLE_RATE, Floats, XcError
from xcorpus_encoders import Checkpoint

_library: Any = transformers  # only partly annotated


class WhisperEncoder:
    """Whisper's encoder with its position table cut to the clip, in place of padding to 30 s."""

    pads = True

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.network = _pretrained(checkpoint, decoder_layers=0).encoder
        config = self.network.config
        self._mel = _library.WhisperFeatureExtractor(feature_size=config.num_mel_bins)
        self.hop: int = 2 * self._mel.hop_length
        self.longest = config.max_source_positions * self.hop

    def count_frames(self, samples: int) -> int:
        """Give the length of `frames` for a window of this many samples."""
        return (samples + self.hop // 2) // self.hop

    def frames(self, window: Floats) -> Tensor:
        """Give the frames × width input of the transformer."""
        mel = self._mel(
            window, sampling_rate=SAMPLE_RATE, padding="longest", return_tensors="pt"
        ).input_features.to(self.network.device)
        frames = gelu(self.network.conv2(gelu(self.network.conv1(mel))))[0].T
        placed: Tensor = frames + self.network.embed_positions.weight[: len(frames)]
        return placed

    def states(self, frames: Tensor, real: Tensor | None) -> Iterator[Tensor]:
        """Yield each layer's input, then the output. `real` is false for padding."""
        mask = None
        if real is not None:
            mask = torch.where(real, 0.0, -torch.inf)[:, None, None, :]
        for layer in self.network.layers:
            yield frames
            frames = _first(layer(frames, mask))  # a tuple before transformers 5.4
        yield self.network.layer_norm(frames)


class WaveformEncoder:
    """wav2vec 2.0, HuBERT or WavLM."""

    longest = 30 * SAMPLE_RATE

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.network = _pretrained(checkpoint)
        self._scaler = _library.Wav2Vec2FeatureExtractor.from_pretrained(**checkpoint.location())
        # A batch norm ahead of the position convolution would turn padding into signal.
        self.pads = not getattr(self.network.config, "conv_pos_batch_norm", False)
        self.hop: int = math.prod(self.network.config.conv_stride)

    def count_frames(self, samples: int) -> int:
        """Give the length of `frames` for a window of this many samples."""
        config = self.network.config
        for kernel, stride in zip(config.conv_kernel, config.conv_stride, strict=True):
            samples = (samples - kernel) // stride + 1
        return samples

    def frames(self, window: Floats) -> Tensor:
        """Give the transformer's input. The convolutions normalise over time, so run unpadded."""
        samples = self._scaler(window, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_values
        convolved = self.network.feature_extractor(samples.to(self.network.device))
        projected: Tensor = _first(self.network.feature_projection(convolved.transpose(1, 2)))
        return projected[0]

    def states(self, frames: Tensor, real: Tensor | None) -> Iterator[Tensor]:
        """Yield each layer's input, then the output. `real` is false for padding."""
        inputs: list[Tensor] = []
        hooks = [
            layer.register_forward_pre_hook(lambda _, arguments: inputs.append(arguments[0]))
            for layer in self.network.encoder.layers
        ]
        try:
            output = self.network.encoder(frames, attention_mask=real)[0]
        finally:
            for hook in hooks:
                hook.remove()
        yield from inputs
        yield output


Encoder = WhisperEncoder | WaveformEncoder


def load(checkpoint: Checkpoint) -> Encoder:
    """Load the weights in single precision, on the CPU."""
    _library.logging.set_verbosity_error()
    _library.logging.disable_progress_bar()
    kind = WhisperEncoder if checkpoint.architecture == "whisper" else WaveformEncoder
    try:
        return kind(checkpoint)
    except XcError:
        raise
    except Exception as error:  # the hub, safetensors and PyTorch each have their own
        reason = str(error).strip().partition("\n")[0]
        raise XcError(
            f"Cannot load the model {checkpoint.source}: {reason} It needs its config.json, its "
            "weights and, unless it is Whisper, its preprocessor_config.json."
        ) from error


def padded(frames: Sequence[Tensor]) -> tuple[Tensor, Tensor | None]:
    """Stack windows' frames, and mark the real ones if any are padding."""
    batch = pad_sequence(list(frames), batch_first=True)
    lengths = torch.tensor([len(window) for window in frames], device=batch.device)
    real = torch.arange(batch.shape[1], device=batch.device) < lengths[:, None]
    return batch, None if real.all() else real


def _pretrained(checkpoint: Checkpoint, **changes: Any) -> Any:
    network, report = _library.AutoModel.from_pretrained(
        **checkpoint.location(),
        **changes,
        dtype=torch.float32,
        trust_remote_code=False,
        output_loading_info=True,
    )
    unused = ("decoder.", "masked_spec_embed")
    if absent := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
        raise XcError(
            f"The model {checkpoint.source} lacks {len(absent)} of its weights, such as "
            f"{absent[0]}, which would be filled with random numbers. Use a whole copy."
        )
    return network.eval().requires_grad_(False)


def _first(output: Any) -> Any:
    return output[0] if isinstance(output, tuple) else output
