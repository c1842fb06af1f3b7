from headcount_service.store.values import value_key


def with_an_endless_value(data, number):
    """A value's size stands in LMDB's tree, four bytes before its flags, key size and key."""
    node = b"\1\0\4\0" + value_key(number)
    return data.replace(b"\0\0" + node, b"\0\x40" + node)
