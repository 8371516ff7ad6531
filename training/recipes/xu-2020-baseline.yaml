# Without higher-order inference, which is what Xu and Choi compare each kind of it with.
extends: joshi-2020
config: {higher_order: none}
