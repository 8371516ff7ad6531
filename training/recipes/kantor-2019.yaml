extends: lee-2018
config: {higher_order: entity_equalization}
