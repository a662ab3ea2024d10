import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tones
import xcorpus

REASON = "needs `pip install ./plugins/embeddings`"
pytest.importorskip("xcorpus_embeddings", reason=REASON)
torch = pytest.importorskip("torch", reason=REASON)
transformers = pytest.importorskip("transformers", reason=REASON)
batching = pytest.importorskip("xcorpus_embeddings.batching", reason=REASON)

pytestmark = pytest.mark.filterwarnings("ignore:Support for mismatched key_padding_mask")

TINY = "openai/whisper-tiny"
LARGE_STYLE = dict(feat_extract_norm="layer", do_stable_layer_norm=True)
RANDOM_MODELS = {
    "wav2vec2": ("wav2vec2", {}),
    "wav2vec2-large": ("wav2vec2", LARGE_STYLE),
    "hubert": ("hubert", {}),
    "hubert-batch-norm": ("hubert", dict(conv_pos_batch_norm=True)),
    "wavlm": ("wavlm", {}),
    "wavlm-large": ("wavlm", LARGE_STYLE),
}


def extractor(model, name="embeddings"):
    return xcorpus.Components({f"{name}.model": str(model)}).get("features", name)


def save_random_model(folder, kind="wav2vec2", seed=0):
    architecture, changes = RANDOM_MODELS[kind]
    config = transformers.AutoConfig.for_model(
        architecture,
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        conv_dim=(8,) * 7,
        num_conv_pos_embeddings=8,
        num_conv_pos_embedding_groups=2,
        **changes,
    )
    torch.manual_seed(seed)
    network = transformers.AutoModel.from_config(config)
    for weight in network.parameters():  # biases of zero would hide padding that leaks
        weight.data += 0.1 * torch.randn_like(weight)
    network.save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return folder


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def whisper():
    return extractor(TINY)


def clips(*seconds):
    return [tones.tone("joy", take=take, seconds=length) for take, length in enumerate(seconds)]


def layer_means(network, inputs, frames=slice(None)):
    """The reference: the library's own forward pass."""
    with torch.no_grad():
        output = network.eval()(inputs, output_hidden_states=True)
    states = torch.cat([*output.hidden_states[:-1], output.last_hidden_state], 2)
    return states[0, frames].mean(0).numpy()


def assert_batches_change_nothing(chosen):
    signals = clips(0.7, 0.1, 1.313, 0.7)
    signals[0][:4000] = 0
    alone = [chosen.extract(signal) for signal in signals]
    if not torch.cuda.is_available():
        np.testing.assert_array_equal(chosen.extract_batch(signals), alone)
    as_on_a_gpu = batching.embed(chosen.checkpoint, signals, batch_samples=10**6)
    np.testing.assert_allclose(as_on_a_gpu, alone, atol=2e-4, rtol=1e-4)


def test_whisper_equals_the_librarys_encoder_with_a_shorter_position_table(whisper):
    [signal] = clips(2)
    signal[:8000] /= 100  # 25 frames of pause, 40 dB down
    signal[-8000:] /= 30  # and as many of soft speech, 30 dB down
    network = transformers.WhisperModel.from_pretrained(TINY).encoder
    network.config.max_source_positions = 100
    table = network.embed_positions.weight[:100]
    network.embed_positions = torch.nn.Embedding.from_pretrained(table)
    mel = transformers.WhisperFeatureExtractor.from_pretrained(TINY, chunk_length=2)
    inputs = mel(signal, sampling_rate=16_000, return_tensors="pt").input_features
    assert len(whisper.names()) == len(whisper.groups()) == 5 * 384
    expected = layer_means(network, inputs, slice(25, None))
    np.testing.assert_allclose(whisper.extract(signal), expected, atol=2e-4)


def test_whisper_is_the_same_alone_and_in_a_batch(whisper):
    assert_batches_change_nothing(whisper)


def test_layers_may_return_tuples_as_they_do_before_transformers_5_4(whisper, monkeypatch):
    layer = transformers.models.whisper.modeling_whisper.WhisperEncoderLayer
    before, forward = whisper.extract(*clips(0.5)), layer.forward
    monkeypatch.setattr(layer, "forward", lambda *given: (forward(*given),))
    np.testing.assert_array_equal(whisper.extract(*clips(0.5)), before)


def test_a_long_clip_is_the_mean_of_its_windows(whisper):
    first, second = tones.tone("joy", seconds=15.2), tones.tone("anger", seconds=15.2)
    halves = np.mean(whisper.extract_batch([first, second]), axis=0)
    np.testing.assert_allclose(whisper.extract(np.concatenate([first, second])), halves, atol=1e-4)


def test_the_version_names_the_commit_and_needs_no_torch(whisper):
    script = (
        "import sys, xcorpus_embeddings.extractors as e; assert 'numpy' not in sys.modules;"
        f"w = e.Embeddings('{TINY}'); w.names(); print(w.version); assert 'torch' not in "
        "sys.modules"
    )
    printed = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    commit = whisper.version.partition("+")[2]
    assert printed.stdout.decode().strip() == whisper.version
    assert len(bytes.fromhex(commit)) == 20
    assert extractor(f"{TINY}@{commit}").version == whisper.version
    assert pickle.loads(pickle.dumps(whisper)).checkpoint.location()["revision"] == commit


def test_a_joined_run_from_the_command_line(xc, toys, tmp_path):
    table = tones.write_corpus(tmp_path, "tones", takes=2)
    flags = "--features", "embeddings+bands", "--set", f"embeddings.model={TINY}", "--jobs", 1
    xc("run", table, *flags, "--out", tmp_path / "run")
    assert float(tones.read_rows(tmp_path / "run/results.csv")[0]["uar"]) > 0.8


@pytest.mark.parametrize("kind", RANDOM_MODELS)
def test_waveform_models_equal_the_librarys_forward_pass(kind, tmp_path):
    chosen = extractor(save_random_model(tmp_path, kind))
    [signal] = clips(0.9)
    scaled = torch.from_numpy((signal - signal.mean()) / signal.std())[None]
    expected = layer_means(transformers.AutoModel.from_pretrained(tmp_path), scaled)
    assert len(chosen.names()) == len(expected) == 3 * 16
    np.testing.assert_allclose(chosen.extract(signal), expected, atol=1e-4)
    assert_batches_change_nothing(chosen)


def test_any_length_and_a_sound_in_the_last_sample_alone(whisper, tmp_path):
    signals = [np.eye(1, n, n - 1, np.float32)[0] for n in (1600, 1759, 1760, 1919, 1999, 2000)]
    for chosen in (whisper, extractor(save_random_model(tmp_path))):
        assert np.isfinite(chosen.extract_batch(signals)).all()


def test_threads_get_the_same_features(tmp_path):
    chosen, signals = extractor(save_random_model(tmp_path)), clips(*[0.3] * 8)
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(chosen.extract, signals))
    np.testing.assert_allclose(together, chosen.extract_batch(signals), atol=1e-5)


def test_a_folders_version_follows_its_content(tmp_path):
    first = extractor(save_random_model(tmp_path / "a"))
    sent_to_a_worker = pickle.dumps(first) if first.version else None
    assert extractor(shutil.copytree(tmp_path / "a", tmp_path / "b")).version == first.version
    assert extractor(save_random_model(tmp_path / "a", seed=1)).version != first.version
    with pytest.raises(xcorpus.XcError, match="changed during the run"):
        pickle.loads(sent_to_a_worker).extract(*clips(0.2))


def test_absent_weights_are_not_made_up(tmp_path):
    config = transformers.AutoConfig.from_pretrained(save_random_model(tmp_path))
    config.num_hidden_layers = 3
    config.save_pretrained(tmp_path)
    with pytest.raises(xcorpus.XcError, match=r"lacks .* weights"):
        extractor(tmp_path).extract(*clips(0.2))


def test_damaged_weights(tmp_path):
    (save_random_model(tmp_path) / "model.safetensors").write_bytes(b"cut off")
    with pytest.raises(xcorpus.XcError, match="Cannot load the model"):
        extractor(tmp_path).extract(*clips(0.2))


@pytest.mark.parametrize(
    ("config", "message"),
    [(None, "Cannot read"), ("[", "Cannot read"), ('{"model_type": "bert"}', "'bert' model")],
)
def test_a_folder_without_a_speech_model(config, message, tmp_path):
    if config:
        (tmp_path / "config.json").write_text(config)
    with pytest.raises(xcorpus.XcError, match=message):
        extractor(tmp_path).names()


def test_a_folder_that_does_not_exist(tmp_path):
    with pytest.raises(xcorpus.XcError, match=r"neither a folder.*embeddings\.model=FOLDER"):
        extractor(tmp_path / "absent").names()


def test_jobs_are_limited_by_memory_and_by_a_gpu(whisper, monkeypatch):
    def most(gigabytes, gpu):
        monkeypatch.setattr(xcorpus, "free_memory", lambda: gigabytes * 2**30)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: gpu)
        return whisper.most_jobs()

    assert most(0, gpu=False) == most(64, gpu=True) == 1
    assert 2 <= most(8, gpu=False) < 8


@given(st.lists(st.integers(1, 100)), st.integers(0, 300))
def test_batches_hold_every_window_once_within_the_budget(lengths, most):
    batches = list(batching.batches(lengths, most))
    assert sorted(at for batch in batches for at in batch) == list(range(len(lengths)))
    assert all(len(b) == 1 or len(b) * max(lengths[at] for at in b) <= most for b in batches)
