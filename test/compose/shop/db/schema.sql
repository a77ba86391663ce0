CREATE TABLE products AS SELECT 'teapot' AS name;
