"""What pipelines do with documents and options, without torch or transformers. An exported model does the same."""
