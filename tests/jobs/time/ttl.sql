CREATE VIEW hinted_totals AS
SELECT /*+ STATE_TTL('clicks' = '1 min') */ page, SUM(n) AS total FROM clicks GROUP BY page;

CREATE VIEW hinted_pages AS
SELECT /*+ STATE_TTL('clicks' = '1 min') */ DISTINCT page FROM clicks;

CREATE VIEW hinted_join AS
SELECT /*+ STATE_TTL('a' = '1 min') */ c.n, a.ad FROM clicks AS c JOIN ads AS a ON c.page = a.page;

CREATE VIEW first_clicks AS
SELECT page, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY page ORDER BY pt) AS rn FROM clicks) WHERE rn = 1;
