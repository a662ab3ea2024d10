"""The manifests of speech toolkits. Reading them needs no toolkit, and runs nothing."""
