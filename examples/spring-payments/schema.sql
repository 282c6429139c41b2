CREATE DATABASE payments;
USE payments;
CREATE TABLE accounts (id BIGINT PRIMARY KEY, cents BIGINT NOT NULL);
CREATE TABLE payments (order_id BIGINT PRIMARY KEY, cents BIGINT NOT NULL CHECK (cents > 0));
INSERT INTO accounts VALUES (1, 1000000);

CREATE DATABASE orders;
USE orders;
CREATE TABLE orders (id BIGINT PRIMARY KEY, paid_cents BIGINT NOT NULL DEFAULT 0);
-- Order 777 is missing, so its payment cannot be delivered.
INSERT INTO orders (id) SELECT seq FROM seq_1_to_1001 WHERE seq <> 777;
