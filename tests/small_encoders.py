"""Encoders with few and random weights, and a hub on this machine that serves them."""

import contextlib
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from safetensors.numpy import load_file, save_file

import xcorpus

WIDTH, BANDS, LAYERS = 32, 128, 3


def extractor(name, model, **settings):
    settings = {f"{name}.{key}": value for key, value in dict(settings, model=str(model)).items()}
    return xcorpus.Components(settings).get("features", name)


def save_random_whisper(folder, seed=0, dtype=np.float32, prefix="model.encoder."):
    """Write the files of a small encoder, named as `save_pretrained` names them."""
    shapes = {"conv1.weight": (WIDTH, BANDS, 3), "conv2.weight": (WIDTH, WIDTH, 3)}
    shapes |= {"embed_positions.weight": (1500, WIDTH), "layer_norm.weight": (WIDTH,)}
    for n in range(LAYERS):
        shapes |= {f"layers.{n}.self_attn.{x}_proj.weight": (WIDTH, WIDTH) for x in (*"qkv", "out")}
        shapes |= {f"layers.{n}.{x}_layer_norm.weight": (WIDTH,) for x in ("self_attn", "final")}
        shapes |= {
            f"layers.{n}.fc1.weight": (4 * WIDTH, WIDTH),
            f"layers.{n}.fc2.weight": (WIDTH, 4 * WIDTH),
        }
    biased = [name for name in shapes if "k_proj" not in name and "positions" not in name]
    shapes |= {name.replace("weight", "bias"): shapes[name][:1] for name in biased}
    random = np.random.default_rng(seed)
    weights = {f"{prefix}{k}": random.normal(0, 0.15, s).astype(dtype) for k, s in shapes.items()}
    weights["model.decoder.layers.0.fc1.weight"] = np.zeros((20_000, WIDTH), dtype)
    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    config = dict(
        model_type="whisper", encoder_layers=LAYERS, d_model=WIDTH, encoder_attention_heads=2
    )
    config |= dict(num_mel_bins=BANDS, max_source_positions=1500)
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def save_random_w2v_bert(folder, prefix=""):
    """The same for a conformer, with as many layers as the default needs."""
    matrices = {f"self_attn.linear_{x}": (WIDTH, WIDTH) for x in (*"qkv", "out")}
    for name in ("ffn1", "ffn2"):
        matrices[f"{name}.intermediate_dense"] = 2 * WIDTH, WIDTH
        matrices[f"{name}.output_dense"] = WIDTH, 2 * WIDTH
    norms = "ffn1_", "ffn2_", "self_attn_", "final_", "conv_module.", "conv_module.depthwise_"
    biased = matrices | {f"{name}layer_norm": (WIDTH,) for name in norms}
    plain = {"self_attn.distance_embedding": (15, WIDTH // 2)}
    plain["conv_module.pointwise_conv1"] = 2 * WIDTH, WIDTH, 1
    plain["conv_module.pointwise_conv2"] = WIDTH, WIDTH, 1
    plain["conv_module.depthwise_conv"] = WIDTH, 1, 7
    biased, plain = (
        {f"encoder.layers.{n}.{name}": shape for n in range(12) for name, shape in shapes.items()}
        for shapes in (biased, plain)
    )
    biased |= {
        "feature_projection.layer_norm": (160,),
        "feature_projection.projection": (WIDTH, 160),
    }
    random = np.random.default_rng(0)
    weights = {
        f"{name}.weight": random.normal("norm" in name, 0.15, shape)
        for name, shape in (biased | plain).items()
    }
    weights |= {f"{name}.bias": random.normal(0, 0.15, shape[0]) for name, shape in biased.items()}
    folder.mkdir(parents=True, exist_ok=True)
    weights = {prefix + name: values.astype("f4") for name, values in weights.items()}
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    config = dict(model_type="wav2vec2-bert", num_hidden_layers=12, num_attention_heads=2)
    config |= dict(hidden_size=WIDTH, intermediate_size=2 * WIDTH, conv_depthwise_kernel_size=7)
    config |= dict(left_max_position_embeddings=10, right_max_position_embeddings=4)
    (folder / "config.json").write_text(json.dumps(config | dict(mask_time_prob=0)))
    return folder


def shard(folder):
    """Spread a model's weights over two files, in float32."""
    weights = {k: v.astype(np.float32) for k, v in load_file(folder / "model.safetensors").items()}
    (folder / "model.safetensors").unlink()
    places = {key: f"{len(key) % 2}.safetensors" for key in weights}
    for name in set(places.values()):
        save_file({key: weights[key] for key in weights if places[key] == name}, folder / name)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    return folder


class _Hub(BaseHTTPRequestHandler):
    """Serves ROOT/OWNER/NAME/COMMIT/FILE, and says what is wrong as the real hub does."""

    def do_GET(self):
        hub, (_, owner, name, _, revision, file) = self.server, self.path.split("/")
        commit = hub.main if revision == "main" else revision
        path = hub.root / owner / name / commit / file
        hub.requests += 1
        if name == "gated":
            return self._answer(401, {"X-Error-Code": "GatedRepo"})
        if not path.parents[1].exists():
            return self._answer(404, {"X-Error-Code": "RepoNotFound"})
        if not path.exists():
            code = "EntryNotFound" if path.parent.exists() else "RevisionNotFound"
            return self._answer(404, {"X-Error-Code": code, "X-Repo-Commit": commit})
        body = path.read_bytes()
        headers = {"X-Repo-Commit": commit, "ETag": f'"{hashlib.sha1(body).hexdigest()}"'}
        if not (hub.ranges and "Range" in self.headers):
            return self._answer(200, headers, body)
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        headers["Content-Range"] = f"bytes {first}-{min(last, len(body) - 1)}/{len(body)}"
        return self._answer(206, headers, body[first : last + 1])

    do_HEAD = do_GET

    def _answer(self, status, headers, body=b""):
        self.send_response(status)
        for key, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(key, str(value))
        self.end_headers()
        if self.command == "GET":
            body = body[: min(self.server.most_at_once, self.server.most - self.server.sent)]
            self.server.sent += len(body)
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(root):
    """Give a server that counts what it has `sent`, and breaks off at `most` or `most_at_once`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hub) as hub:
        hub.root, hub.main, hub.ranges = root, "a" * 40, True
        hub.sent, hub.requests, hub.most, hub.most_at_once = 0, 0, 10**9, 10**9
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.shutdown()
