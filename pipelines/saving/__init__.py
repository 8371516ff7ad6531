"""What makes weights a whole checkpoint, and sends it to the Hub: the code, the tokenizer and the card."""
