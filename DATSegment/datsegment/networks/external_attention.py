from torch import Tensor, nn


class ExternalAttention(nn.Module):
    """Equations 11 to 15: attention to two learnt memories, with double normalisation."""

    def __init__(self, width: int, memory_size: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width, bias=False)
        self.key_memory = nn.Linear(width, memory_size, bias=False)
        self.value_memory = nn.Linear(memory_size, width, bias=False)

    def forward(self, tokens: Tensor) -> Tensor:
        similarity = self.key_memory(self.query(tokens.flatten(1, 2)))  # [batch, pixel, memory]
        # Equations 14 and 15 on logarithms, so that no row can sum to zero in half precision.
        attention = similarity.log_softmax(dim=1).softmax(dim=2)
        attended: Tensor = self.value_memory(attention)
        return attended.reshape(tokens.shape)
