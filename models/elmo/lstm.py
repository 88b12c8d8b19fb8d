"""An LSTM whose wide memory is projected to a narrow output (Sak et al. 2014)."""

import torch
from torch import Tensor, nn

from models.elmo.options import Options


class ProjectedLstm(nn.Module):
    def __init__(self, options: Options) -> None:
        super().__init__()
        self.options = options
        # Four gates side by side, in torch's order: input, forget, candidate, output.
        self.from_input = nn.Linear(options.width, 4 * options.cells)
        self.from_state = nn.Linear(options.width, 4 * options.cells, bias=False)
        self.projection = nn.Linear(options.cells, options.width, bias=False)
        nn.init.constant_(self.from_input.bias[options.cells : 2 * options.cells], 1.0)  # remember

    def forward(self, inputs: Tensor) -> Tensor:
        """(batch, time, width) to the same. The state starts at zero in every call.

        torch's own LSTM cannot clip, and with a projection it is no faster than this loop.
        """
        state = inputs.new_zeros(len(inputs), self.options.width)
        memory = inputs.new_zeros(len(inputs), self.options.cells)
        outputs = []
        for from_input in self.from_input(inputs).unbind(dim=1):
            write, keep, candidate, read = (from_input + self.from_state(state)).chunk(4, dim=-1)
            memory = keep.sigmoid() * memory + write.sigmoid() * candidate.tanh()
            memory = _clipped(memory, self.options.cell_clip)
            state = self.projection(read.sigmoid() * memory.tanh())
            state = _clipped(state, self.options.projection_clip)
            outputs.append(state)
        return torch.stack(outputs, dim=1)


def _clipped(values: Tensor, limit: float | None) -> Tensor:
    return values.clamp(-limit, limit) if limit else values
