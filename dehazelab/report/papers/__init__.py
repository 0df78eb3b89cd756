"""The papers' tables, with the figures of a user's runs beside theirs."""
