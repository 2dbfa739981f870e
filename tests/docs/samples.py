"""The tables and files that the manual's examples name."""

import sqlite3
from contextlib import closing

CRM = """
    DROP SCHEMA IF EXISTS public CASCADE;
    CREATE SCHEMA public;
    CREATE TABLE customers (id int PRIMARY KEY, name text, country text, email text);
    INSERT INTO customers VALUES (1, 'Ada', 'GB', 'ada@example.com'), (2, 'Bo', 'SE', 'bo@example.com'),
        (3, 'Chen', 'CN', NULL), (4, 'Dara', 'GB', NULL), (7, 'Gus', 'US', NULL);
    CREATE TABLE orders (id int PRIMARY KEY, customer_id int, placed date, status text, ref text, total numeric(10,2));
    INSERT INTO orders SELECT i, CASE WHEN i IN (12, 40, 93) THEN 7 ELSE i % 4 + 1 END, date '2023-12-01' + i, 'open',
        'R' || i, i * 10 FROM generate_series(1, 102) AS i;
    CREATE TABLE notes (order_id int, note text);
    CREATE TABLE regions AS SELECT 'eu' AS code;
    CREATE TABLE sales_eu AS SELECT 9::bigint AS id, 30.00::numeric(12,2) AS amount;
    ANALYZE customers, orders"""
# PostgreSQL reads this too, for the examples in which Trino mirrors the shop.
SHOP_ORDERS = """
    CREATE TABLE orders (id integer PRIMARY KEY, customer_id integer, placed date, total numeric(10,2));
    INSERT INTO orders VALUES (1, 1, '2023-12-30', 120.50), (2, 1, '2024-01-02', 8.00), (3, 2, '2024-01-05', 45.25),
        (4, 3, '2024-02-01', 310.00), (5, 4, '2024-02-03', 19.99);
    ANALYZE orders;"""
SHOP = SHOP_ORDERS + """
    CREATE TABLE lines (order_id integer, position integer, price numeric(10,2), PRIMARY KEY (order_id, position));
    WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 4999)
    INSERT INTO lines SELECT i / 2, i % 2, 2.5 FROM n;
    CREATE TABLE items (name text, price integer);
    INSERT INTO items VALUES ('lamp', 120), ('pen', 2);
    CREATE TABLE prices (id integer PRIMARY KEY, price numeric(10,2));
    INSERT INTO prices VALUES (1, 0.10);
    CREATE TABLE ledger (units integer);
    INSERT INTO ledger VALUES ('n/a');
    ANALYZE"""
HR = "CREATE TABLE pay (login text, month date, amount integer); INSERT INTO pay VALUES ('ann', '2024-01-01', 5000)"
ERP = """
    CREATE TABLE parts (id int PRIMARY KEY, name varchar(20), price numeric(10,2));
    INSERT INTO parts VALUES (1, 'bolt', 0.20), (2, 'nut', 0.10);
    CREATE TABLE runs (lot int, wafers int, fab varchar(3));
    INSERT INTO runs VALUES (7, 25, 'GVA'), (7, 5, 'GVA'), (8, 0, 'ZRH')"""
FILES = {
    "orders.csv": "id,total\n1,120.50\n",
    "exports/leads.csv": "email,zip,owner\nada@example.com,01067,\n",
    "exports/parts.csv": "name,weight\n,kg\nbolt,0.02\nnut,0.01\n",
    "exports/parcels.csv": "id\n" + "1\n" * 20000 + "007\n",
    **{f"data/sales/day=2024-01-{day:02}/region={region}/part.csv": "id,amount\n1,20.00\n"
       for day in range(1, 32) for region in ("eu", "us")}}


def write_files(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    for name, script in (("shop.db", SHOP), ("hr.db", HR)):
        with closing(sqlite3.connect(folder / name)) as database:
            database.executescript(f"PRAGMA synchronous = off; {script}")
