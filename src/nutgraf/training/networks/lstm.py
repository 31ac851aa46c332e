"""The bidirectional LSTM with layer normalisation that both papers' heads use."""

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, linear

from nutgraf.training.networks.parts import Groups


class BiLayerNormLSTM(nn.Module):
    """Reads the members of each group, in both directions."""

    def __init__(self, input_width: int, hidden_width: int) -> None:
        super().__init__()
        self.forwards = LayerNormLSTM(input_width, hidden_width)
        self.backwards = LayerNormLSTM(input_width, hidden_width)

    def forward(self, members: Tensor, groups: Groups) -> tuple[Tensor, Tensor]:
        """Two times (n_members, n_sequences, hidden_width), from (n_members, n_sequences, width)"""
        return self.forwards(members, *groups.grid()), self.backwards(
            members, *groups.grid(backwards=True)
        )


class LayerNormLSTM(nn.Module):
    """Eq. 4 to 6 of the FCRN paper, where eq. 5 misprints G_i as G_{i-1}:

    (F_i, I_i, O_i, G_i) = LN_h(W_h H_{i-1}) + LN_x(W_x x_i)
    C_i = sigmoid(F_i) C_{i-1} + sigmoid(I_i) tanh(G_i)
    H_i = sigmoid(O_i) tanh(LN_c(C_i))
    """

    def __init__(self, input_width: int, hidden_width: int) -> None:
        super().__init__()
        self.hidden_width = hidden_width
        self.from_input = nn.Linear(input_width, 4 * hidden_width)
        self.from_hidden = nn.Linear(hidden_width, 4 * hidden_width)
        self.input_norm = nn.LayerNorm(4 * hidden_width)
        self.hidden_norm = nn.LayerNorm(4 * hidden_width)
        self.cell_norm = nn.LayerNorm(hidden_width)

    def forward(self, members: Tensor, grid: Tensor, cells: Tensor) -> Tensor:
        """H at each member, reading in the order of `Groups.grid`."""
        inputs = self.input_norm(self.from_input(members))[grid].flatten(1, 2)
        states: Tensor = _recur(
            inputs,
            self.hidden_width,
            (self.from_hidden.weight, self.from_hidden.bias),
            (self.hidden_norm.weight, self.hidden_norm.bias),
            (self.cell_norm.weight, self.cell_norm.bias),
        )
        return states.reshape(-1, members.shape[1], self.hidden_width).index_select(0, cells)


@torch.jit.script_if_tracing  # type: ignore[untyped-decorator]
def _recur(
    inputs: Tensor,
    width: int,
    from_hidden: tuple[Tensor, Tensor],
    hidden_norm: tuple[Tensor, Tensor],
    cell_norm: tuple[Tensor, Tensor],
) -> Tensor:
    """(n_steps, n_rows, 4 * width) to (n_steps, n_rows, width)

    Scripted for export, where a trace would unroll the loop at one length.
    """
    hidden = cell = torch.zeros_like(inputs[0, :, :width])
    states = []
    for step in range(inputs.shape[0]):
        recurrent = linear(hidden, from_hidden[0], from_hidden[1])
        gates = layer_norm(recurrent, [4 * width], hidden_norm[0], hidden_norm[1]) + inputs[step]
        forget, admit, output, candidate = gates.split(width, dim=1)
        cell = forget.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
        hidden = output.sigmoid() * layer_norm(cell, [width], cell_norm[0], cell_norm[1]).tanh()
        states.append(hidden)
    return torch.stack(states)
