"""What a pixel of a DCE view is. Only a tumour is scored; the rest guides the sampling."""

BREAST, TUMOUR, UNKNOWN, ELSEWHERE = range(4)
