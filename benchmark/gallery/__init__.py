"""Galleries: a benchmark system put to use, enrolled on recordings and asked who is speaking."""
