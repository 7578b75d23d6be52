"""The business systems' tools, and the dispatcher that every call goes through."""
