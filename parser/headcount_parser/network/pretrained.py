"""A pretrained encoder in PyTorch: fetched once to train, and then made from a model file alone."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from safetensors import SafetensorError
from torch.nn import functional

from headcount_common.errors import HeadcountError
from headcount_parser.arrays import Floats, Ints
from headcount_parser.network.buckets import Tensor
from headcount_parser.network.encoder import PREFIX, Encoder
from headcount_parser.network.torch_layers import has_bfloat16

_MOST_PIECES = 512
_RESERVED_PLACES = 4
"""The opening and the closing piece, and the two positions that RoBERTa's kin leave unused."""

# A fork lacks its parent's OpenMP threads, and would wait for them for ever.
os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class TorchEncoder:
    """On a GPU if there is one."""

    def __init__(self, encoder: Encoder, module: Any) -> None:
        self.encoder = encoder
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        # Its own dropout stays off in training too: it costs time, and there are few passes.
        self._module = module.to(self.device).eval()
        self._last_read: tuple[Ints, Floats] | None = None

    @classmethod
    def fetch(cls, name: str) -> "TorchEncoder":
        """From a folder, or else from Hugging Face."""
        folder = Path(name).expanduser()
        where, safe = str(folder) if folder.exists() else name, {"trust_remote_code": False}
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(where, **safe)
            module, loaded = transformers.AutoModel.from_pretrained(
                where,
                dtype=torch.float32,
                attn_implementation="eager",
                output_loading_info=True,
                **safe,
            )
        except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise HeadcountError(
                f"can't load the encoder {name}, which should be a model's folder, or its name at "
                f"Hugging Face, such as FacebookAI/roberta-base: {cause}"
            ) from None
        encoder = _described(name, tokenizer, module.config)
        if missing := sorted(key for key in loaded["missing_keys"] if "pooler" not in key):
            raise HeadcountError(
                f"the encoder {name} lacks weights that its config.json names, such as {missing[0]}"
            )
        # Words that the treebank lacks would be left behind by those that it has.
        module.get_input_embeddings().requires_grad_(False)
        return cls(encoder, module)

    @classmethod
    def restore(
        cls, encoder: Encoder, weights: Mapping[str, NDArray[np.float16]]
    ) -> "TorchEncoder":
        """For parsing."""
        config = transformers.AutoConfig.for_model(**json.loads(encoder.config))
        # A config could name code or attention kernels to download.
        module = transformers.AutoModel.from_config(
            config, trust_remote_code=False, attn_implementation=None, dtype=torch.float32
        )
        restored = cls(encoder, module.requires_grad_(False))
        for name, parameter in restored.weights.items():
            stored = torch.from_numpy(weights[name])
            parameter.copy_(stored.reshape(parameter.shape))
        if has_bfloat16(restored.device):
            for layer in restored.linear_layers:
                layer.bfloat16()
        return restored

    @property
    def linear_layers(self) -> list[torch.nn.Linear]:
        return [layer for layer in self._module.modules() if isinstance(layer, torch.nn.Linear)]

    @property
    def weights(self) -> dict[str, Tensor]:
        return {PREFIX + name: weight for name, weight in self._module.named_parameters()}

    def states(self, rows: Ints) -> Tensor:
        """[sentence, place, unit]: each word's first and last piece, summed and normalised."""
        windows = self.encoder.windows(rows)
        pieces, is_filled, firsts, lasts = (torch.from_numpy(a).to(self.device) for a in windows)
        output = self._module(input_ids=pieces, attention_mask=is_filled).last_hidden_state
        flat = output.flatten(0, 1).float()
        ends = functional.embedding(firsts, flat) + functional.embedding(lasts, flat)
        return functional.layer_norm(ends, ends.shape[-1:])

    def read(self, rows: Ints) -> Floats:
        """The states, for the rest of the network to parse with."""
        # An explanation parses one sentence many times, each with other counts.
        if (last := self._last_read) and np.array_equal(last[0], rows):
            return last[1]
        is_mixed = has_bfloat16(self.device)
        with torch.inference_mode(), torch.autocast(self.device.type, torch.bfloat16, is_mixed):
            states: Floats = self.states(rows).float().cpu().numpy()
        self._last_read = rows, states
        return states


def _described(name: str, tokenizer: Any, config: Any) -> Encoder:
    marks = tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id
    if None in marks or config.is_encoder_decoder or not tokenizer.is_fast:
        raise HeadcountError(
            f"{name} is a {config.model_type} model, and not an encoder like BERT or RoBERTa; "
            "try FacebookAI/roberta-base, or FacebookAI/xlm-roberta-base for other languages"
        )
    # Where the tokenizer's files are missing, transformers makes one that knows no word.
    if not len(tokenizer.all_special_ids) < len(tokenizer) <= config.vocab_size:
        raise HeadcountError(
            f"{name} lacks the encoder's own tokenizer; "
            "save that there too, with `tokenizer.save_pretrained`"
        )
    positions = getattr(config, "max_position_embeddings", _MOST_PIECES)
    # Names that start with `_` are such as the folder that it came from.
    public = {key: value for key, value in config.to_dict().items() if key[0] != "_"}
    opening, closing, padding = marks
    return Encoder(
        config=json.dumps(public, sort_keys=True),
        tokenizer=tokenizer.backend_tokenizer.to_str(),
        opening=opening,
        closing=closing,
        padding=padding,
        unknown=padding if tokenizer.unk_token_id is None else tokenizer.unk_token_id,
        window=min(positions, _MOST_PIECES) - _RESERVED_PLACES,
    )
