// Package once shows how a Go program acts once, with PostgreSQL, Redis or Settle's HTTP API.
package once

import "database/sql"

// Publish sends a message if, and only if, tx commits.
func Publish(tx *sql.Tx, topic string, body []byte) error {
	_, err := tx.Exec(`INSERT INTO settle_outbox (topic, body) VALUES ($1, $2::bytea)`, topic, body)
	return err
}

// IsFirst says whether to do the work. Do it in tx, and roll back if it fails.
func IsFirst(tx *sql.Tx, group, topic string, key []byte) (bool, error) {
	return oneRow(tx.Exec(`INSERT INTO settle_inbox (consumer_group, topic, message_key)
		VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, group, topic, key))
}

// SetBalanceByVersion gives false if another came first. Read again, a bounded number of times.
func SetBalanceByVersion(tx *sql.Tx, account, balance, version int64) (bool, error) {
	return oneRow(tx.Exec(`UPDATE accounts SET balance = $2, version = version + 1
		WHERE id = $1 AND version = $3`, account, balance, version))
}

// DebitIfCovered never overdraws.
func DebitIfCovered(tx *sql.Tx, account, amount int64) (bool, error) {
	return oneRow(tx.Exec(`UPDATE accounts SET balance = balance - $2
		WHERE id = $1 AND balance >= $2`, account, amount))
}

// LockBalance keeps others from changing it until tx ends.
func LockBalance(tx *sql.Tx, account int64) (balance int64, err error) {
	err = tx.QueryRow(`SELECT balance FROM accounts WHERE id = $1 FOR UPDATE`, account).Scan(&balance)
	return balance, err
}

// SetBalanceFenced gives false if a later holder of the lock has written.
func SetBalanceFenced(tx *sql.Tx, account, balance, token int64) (bool, error) {
	return oneRow(tx.Exec(`UPDATE accounts SET balance = $2, fence = $3
		WHERE id = $1 AND fence <= $3`, account, balance, token))
}

func oneRow(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows == 1, err
}
