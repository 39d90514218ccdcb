"""Pretrained models: fetched once, loaded once a worker, and run on the CPU."""
