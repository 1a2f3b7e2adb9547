"""Audits: freezing the labels, having a random sample labelled blind, and keeping the certificate."""
