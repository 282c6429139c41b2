"""Acting once in MySQL or MariaDB. Each function runs inside the caller's transaction."""

from pymysql import IntegrityError  # type: ignore[import-untyped]
from pymysql.cursors import Cursor  # type: ignore[import-untyped]

DUPLICATE_KEY = 1062


def publish(cursor: Cursor, topic: str, body: bytes) -> None:
    cursor.execute("INSERT INTO settle_outbox (topic, body) VALUES (%s, %s)", (topic, body))


def is_first(cursor: Cursor, group: str, topic: str, key: bytes) -> bool:
    """If so, do the work in this same transaction, and roll back if that fails."""
    try:
        cursor.execute(
            "INSERT INTO settle_inbox (consumer_group, topic, message_key) VALUES (%s, %s, %s)",
            (group, topic, key),
        )
    except IntegrityError as error:
        if error.args[0] != DUPLICATE_KEY:
            raise
        return False
    return True


def set_balance_by_version(cursor: Cursor, account: int, balance: int, version: int) -> bool:
    """If not, roll back before reading again, or the same snapshot comes back."""
    cursor.execute(
        "UPDATE accounts SET balance = %s, version = version + 1 WHERE id = %s AND version = %s",
        (balance, account, version),
    )
    return bool(cursor.rowcount)


def debit_if_covered(cursor: Cursor, account: int, amount: int) -> bool:
    """`amount` is positive: MySQL does not count a row that stays as it was."""
    cursor.execute(
        "UPDATE accounts SET balance = balance - %s WHERE id = %s AND balance >= %s",
        (amount, account, amount),
    )
    return bool(cursor.rowcount)


def lock_balance(cursor: Cursor, account: int) -> int:
    """No one else can change it until this transaction ends."""
    cursor.execute("SELECT balance FROM accounts WHERE id = %s FOR UPDATE", (account,))
    return int(cursor.fetchone()[0])


def set_balance_fenced(cursor: Cursor, account: int, balance: int, token: int) -> bool:
    """The version makes MySQL count the row even if nothing else in it changes."""
    cursor.execute(
        "UPDATE accounts SET balance = %s, fence = %s, version = version + 1"
        " WHERE id = %s AND fence <= %s",
        (balance, token, account, token),
    )
    return bool(cursor.rowcount)
