# The settings of Qin et al. 2021. This recipe has not been run.
# Give --train-file the output of `anaphor label` on Wikipedia and Wikidata, and --dev-file a part kept back.
task: erica-pretraining
encoder: FacebookAI/roberta-base
config: {window_size: 512, temperature: 0.05, max_negatives: 64}

epochs: 1
batch_size: 16
gradient_accumulation_steps: 128  # 2,048 examples a step; divide it by the number of processes
freeze: nothing
encoder_learning_rate: 3.0e-5
head_learning_rate: 3.0e-5
warmup: 0.05  # the paper has 500 steps
