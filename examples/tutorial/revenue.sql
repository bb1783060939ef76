-- Adds up what each customer outside the US has paid. It expects payments.csv in /tmp.
SET 'erebus.channel' = '/tmp/erebus';
SET 'table.dml-sync' = 'true';

CREATE TABLE payments (id INT, customer STRING, country STRING, amount INT)
WITH ('connector' = 'filesystem', 'path' = '/tmp/payments.csv', 'format' = 'csv', 'csv.null-literal' = '');

CREATE TABLE revenue (customer STRING, total INT, PRIMARY KEY (customer) NOT ENFORCED)
WITH ('connector' = 'print');

INSERT INTO revenue
SELECT customer, SUM(amount) FROM payments WHERE country <> 'US' GROUP BY customer;
