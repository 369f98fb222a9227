--
-- PostgreSQL database dump
--

\restrict VIwO36bfM0I7bNGbjg4VHxqHh6iaqZwfKf0tf30XoHMegdk84UQfTEhqCC4Odc6

-- Dumped from database version 18.6
-- Dumped by pg_dump version 18.6

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: couchflow_catalog; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.couchflow_catalog (
    ordinal bigint NOT NULL,
    entry text NOT NULL
);


--
-- Name: couchflow_checkpoints; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.couchflow_checkpoints (
    source text NOT NULL,
    checkpoint text NOT NULL
);


--
-- Name: couchflow_tables; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.couchflow_tables (
    name text NOT NULL,
    begun integer NOT NULL,
    made integer NOT NULL
);


--
-- Name: released; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.released (
    id text DEFAULT 'couchflow'::text NOT NULL,
    rev text,
    theme text
);


--
-- Name: released_order; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.released_order (
    id text DEFAULT 'couchflow'::text NOT NULL,
    rev text,
    type text,
    customerid text,
    total double precision,
    placed text,
    basket text,
    total__text text
);


--
-- Name: released_order_x_basket; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.released_order_x_basket AS
 SELECT t0.id,
    t0.rev,
    t0.type,
    t0.customerid,
    t0.total,
    t0.total__text,
    t0.placed,
    (e.n - 1) AS basket_index,
        CASE
            WHEN (json_typeof((e.v -> 'sku'::text)) = 'string'::text) THEN ((e.v -> 'sku'::text) #>> '{}'::text[])
            ELSE NULL::text
        END AS basket_sku,
    COALESCE(
        CASE
            WHEN (((e.v -> 'n'::text))::text ~ '^-?[0-9]+[.eE]'::text) THEN (((e.v -> 'n'::text))::text)::double precision
            ELSE NULL::double precision
        END, (
        CASE
            WHEN ((
            CASE
                WHEN (((e.v -> 'n'::text))::text ~ '^-?[0-9]+$'::text) THEN (((e.v -> 'n'::text))::text)::bigint
                ELSE NULL::bigint
            END >= '-9007199254740992'::bigint) AND (
            CASE
                WHEN (((e.v -> 'n'::text))::text ~ '^-?[0-9]+$'::text) THEN (((e.v -> 'n'::text))::text)::bigint
                ELSE NULL::bigint
            END <= '9007199254740992'::bigint)) THEN
            CASE
                WHEN (((e.v -> 'n'::text))::text ~ '^-?[0-9]+$'::text) THEN (((e.v -> 'n'::text))::text)::bigint
                ELSE NULL::bigint
            END
            ELSE NULL::bigint
        END)::double precision) AS basket_n,
        CASE
            WHEN (json_typeof((e.v -> 'n'::text)) = 'string'::text) THEN ((e.v -> 'n'::text) #>> '{}'::text[])
            ELSE NULL::text
        END AS basket_n__text
   FROM (public.released_order t0
     CROSS JOIN LATERAL json_array_elements((replace(
        CASE ascii("right"(t0.basket, 1))
            WHEN 93 THEN t0.basket
            WHEN 9 THEN replace(t0.basket, '\uD'::text, '\\uD'::text)
            ELSE NULL::text
        END, '	 	'::text, '"'::text))::json) WITH ORDINALITY e(v, n))
  WHERE ('couchflow view 1 7a06d4372462c7e9 d29eae1372c39624 3ea41619eb8a7f18'::text <> ''::text);


--
-- Name: released_user; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.released_user (
    id text DEFAULT 'couchflow'::text NOT NULL,
    rev text,
    type text,
    name text,
    tags text
);


--
-- Name: released_sales; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.released_sales AS
 SELECT t0.id,
    t0.rev,
    t0.type,
    t0.customerid,
    t1.id AS customerid__id,
    t1.rev AS customerid__rev,
    t1.type AS customerid__type,
    t1.name AS customerid__name,
    t1.tags AS customerid__tags,
    COALESCE(
        CASE
            WHEN (length(COALESCE((
            CASE
                WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                CASE
                    WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                    ELSE NULL::bigint
                END
                ELSE NULL::bigint
            END)::text,
            CASE
                WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                ELSE NULL::text
            END)) < 100) THEN
            CASE
                WHEN ((COALESCE((
                CASE
                    WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                    CASE
                        WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                        ELSE NULL::bigint
                    END
                    ELSE NULL::bigint
                END)::text,
                CASE
                    WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                    ELSE NULL::text
                END) ~ '^-?(0|[1-9][0-9]*)([.][0-9]+)?(?!.)'::text) AND (length(replace(substr(COALESCE((
                CASE
                    WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                    CASE
                        WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                        ELSE NULL::bigint
                    END
                    ELSE NULL::bigint
                END)::text,
                CASE
                    WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                    ELSE NULL::text
                END), 1, (strpos((COALESCE((
                CASE
                    WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                    CASE
                        WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                        ELSE NULL::bigint
                    END
                    ELSE NULL::bigint
                END)::text,
                CASE
                    WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                    ELSE NULL::text
                END) || '.'::text), '.'::text) - 1)), '-'::text, ''::text)) <= 36) AND (replace(substr(COALESCE((
                CASE
                    WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                    CASE
                        WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                        ELSE NULL::bigint
                    END
                    ELSE NULL::bigint
                END)::text,
                CASE
                    WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                    ELSE NULL::text
                END), (strpos((COALESCE((
                CASE
                    WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                    CASE
                        WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                        ELSE NULL::bigint
                    END
                    ELSE NULL::bigint
                END)::text,
                CASE
                    WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                    ELSE NULL::text
                END) || '.'::text), '.'::text) + 3)), '0'::text, ''::text) = ''::text)) THEN (COALESCE((
                CASE
                    WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                    CASE
                        WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                        ELSE NULL::bigint
                    END
                    ELSE NULL::bigint
                END)::text,
                CASE
                    WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                    ELSE NULL::text
                END))::numeric(38,2)
                ELSE NULL::numeric
            END
            ELSE NULL::numeric
        END,
        CASE
            WHEN (length(t0.total__text) < 100) THEN
            CASE
                WHEN ((t0.total__text ~ '^-?(0|[1-9][0-9]*)([.][0-9]+)?(?!.)'::text) AND (length(replace(substr(t0.total__text, 1, (strpos((t0.total__text || '.'::text), '.'::text) - 1)), '-'::text, ''::text)) <= 36) AND (replace(substr(t0.total__text, (strpos((t0.total__text || '.'::text), '.'::text) + 3)), '0'::text, ''::text) = ''::text)) THEN (t0.total__text)::numeric(38,2)
                ELSE NULL::numeric
            END
            ELSE NULL::numeric
        END) AS amount,
        CASE
            WHEN (length(t0.placed) < 100) THEN
            CASE
                WHEN ((t0.placed ~ '^([0-9]{4}-((0[13578]|1[02])-(0[1-9]|[12][0-9]|3[01])|(0[469]|11)-(0[1-9]|[12][0-9]|30)|02-(0[1-9]|1[0-9]|2[0-8]))|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)(T([01][0-9]|2[0-3])(:[0-5][0-9]){2}([.][0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9]))?(?!.)'::text) AND (substr(t0.placed, 1, 4) >= '1583'::text)) THEN (((substr(substr(t0.placed, 1, (length(t0.placed) -
                CASE
                    WHEN (length(t0.placed) = 10) THEN 0
                    WHEN (ascii("right"(t0.placed, 1)) = 90) THEN 1
                    ELSE 6
                END)), 1, 23))::timestamp without time zone - ((
                CASE
                    WHEN (
                    CASE
                        WHEN (length(t0.placed) = 10) THEN 0
                        WHEN (ascii("right"(t0.placed, 1)) = 90) THEN 1
                        ELSE 6
                    END = 6) THEN ((((substr(t0.placed, (length(t0.placed) - 5), 1) || substr(t0.placed, (length(t0.placed) - 4), 2)))::bigint * 60) + ((substr(t0.placed, (length(t0.placed) - 5), 1) || substr(t0.placed, (length(t0.placed) - 1), 2)))::bigint)
                    ELSE (0)::bigint
                END)::double precision * '00:01:00'::interval)))::timestamp(3) without time zone
                ELSE NULL::timestamp without time zone
            END
            ELSE NULL::timestamp without time zone
        END AS placed,
    t0.basket
   FROM (public.released_order t0
     LEFT JOIN public.released_user t1 ON ((t1.id = t0.customerid)))
  WHERE ('couchflow view 1 e574669b72b2faf3 d29eae1372c39624 dec73c188a96b4fe'::text <> ''::text);


--
-- Name: released_sales_x_basket; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.released_sales_x_basket AS
 SELECT t0.id,
    t0.rev,
    t0.type,
    t0.customerid,
    t1.id AS customerid__id,
    t1.rev AS customerid__rev,
    t1.type AS customerid__type,
    t1.name AS customerid__name,
    t1.tags AS customerid__tags,
    COALESCE(
        CASE
            WHEN (length(COALESCE((
            CASE
                WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                CASE
                    WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                    ELSE NULL::bigint
                END
                ELSE NULL::bigint
            END)::text,
            CASE
                WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                ELSE NULL::text
            END)) < 100) THEN
            CASE
                WHEN ((COALESCE((
                CASE
                    WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                    CASE
                        WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                        ELSE NULL::bigint
                    END
                    ELSE NULL::bigint
                END)::text,
                CASE
                    WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                    ELSE NULL::text
                END) ~ '^-?(0|[1-9][0-9]*)([.][0-9]+)?(?!.)'::text) AND (length(replace(substr(COALESCE((
                CASE
                    WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                    CASE
                        WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                        ELSE NULL::bigint
                    END
                    ELSE NULL::bigint
                END)::text,
                CASE
                    WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                    ELSE NULL::text
                END), 1, (strpos((COALESCE((
                CASE
                    WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                    CASE
                        WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                        ELSE NULL::bigint
                    END
                    ELSE NULL::bigint
                END)::text,
                CASE
                    WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                    ELSE NULL::text
                END) || '.'::text), '.'::text) - 1)), '-'::text, ''::text)) <= 36) AND (replace(substr(COALESCE((
                CASE
                    WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                    CASE
                        WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                        ELSE NULL::bigint
                    END
                    ELSE NULL::bigint
                END)::text,
                CASE
                    WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                    ELSE NULL::text
                END), (strpos((COALESCE((
                CASE
                    WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                    CASE
                        WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                        ELSE NULL::bigint
                    END
                    ELSE NULL::bigint
                END)::text,
                CASE
                    WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                    ELSE NULL::text
                END) || '.'::text), '.'::text) + 3)), '0'::text, ''::text) = ''::text)) THEN (COALESCE((
                CASE
                    WHEN (abs(t0.total) <= ('9007199254740992'::bigint)::double precision) THEN
                    CASE
                        WHEN (t0.total = ((t0.total)::bigint)::double precision) THEN (t0.total)::bigint
                        ELSE NULL::bigint
                    END
                    ELSE NULL::bigint
                END)::text,
                CASE
                    WHEN ((abs(t0.total) >= (0.0000000000001)::double precision) AND (abs(t0.total) <= ('9007199254740992'::bigint)::double precision)) THEN (((t0.total)::text)::numeric)::text
                    ELSE NULL::text
                END))::numeric(38,2)
                ELSE NULL::numeric
            END
            ELSE NULL::numeric
        END,
        CASE
            WHEN (length(t0.total__text) < 100) THEN
            CASE
                WHEN ((t0.total__text ~ '^-?(0|[1-9][0-9]*)([.][0-9]+)?(?!.)'::text) AND (length(replace(substr(t0.total__text, 1, (strpos((t0.total__text || '.'::text), '.'::text) - 1)), '-'::text, ''::text)) <= 36) AND (replace(substr(t0.total__text, (strpos((t0.total__text || '.'::text), '.'::text) + 3)), '0'::text, ''::text) = ''::text)) THEN (t0.total__text)::numeric(38,2)
                ELSE NULL::numeric
            END
            ELSE NULL::numeric
        END) AS amount,
        CASE
            WHEN (length(t0.placed) < 100) THEN
            CASE
                WHEN ((t0.placed ~ '^([0-9]{4}-((0[13578]|1[02])-(0[1-9]|[12][0-9]|3[01])|(0[469]|11)-(0[1-9]|[12][0-9]|30)|02-(0[1-9]|1[0-9]|2[0-8]))|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)(T([01][0-9]|2[0-3])(:[0-5][0-9]){2}([.][0-9]+)?(Z|[+-][01][0-9]:[0-5][0-9]))?(?!.)'::text) AND (substr(t0.placed, 1, 4) >= '1583'::text)) THEN (((substr(substr(t0.placed, 1, (length(t0.placed) -
                CASE
                    WHEN (length(t0.placed) = 10) THEN 0
                    WHEN (ascii("right"(t0.placed, 1)) = 90) THEN 1
                    ELSE 6
                END)), 1, 23))::timestamp without time zone - ((
                CASE
                    WHEN (
                    CASE
                        WHEN (length(t0.placed) = 10) THEN 0
                        WHEN (ascii("right"(t0.placed, 1)) = 90) THEN 1
                        ELSE 6
                    END = 6) THEN ((((substr(t0.placed, (length(t0.placed) - 5), 1) || substr(t0.placed, (length(t0.placed) - 4), 2)))::bigint * 60) + ((substr(t0.placed, (length(t0.placed) - 5), 1) || substr(t0.placed, (length(t0.placed) - 1), 2)))::bigint)
                    ELSE (0)::bigint
                END)::double precision * '00:01:00'::interval)))::timestamp(3) without time zone
                ELSE NULL::timestamp without time zone
            END
            ELSE NULL::timestamp without time zone
        END AS placed,
    (e.n - 1) AS basket_index,
        CASE
            WHEN (json_typeof((e.v -> 'sku'::text)) = 'string'::text) THEN ((e.v -> 'sku'::text) #>> '{}'::text[])
            ELSE NULL::text
        END AS basket_sku,
    COALESCE(
        CASE
            WHEN (((e.v -> 'n'::text))::text ~ '^-?[0-9]+[.eE]'::text) THEN (((e.v -> 'n'::text))::text)::double precision
            ELSE NULL::double precision
        END, (
        CASE
            WHEN ((
            CASE
                WHEN (((e.v -> 'n'::text))::text ~ '^-?[0-9]+$'::text) THEN (((e.v -> 'n'::text))::text)::bigint
                ELSE NULL::bigint
            END >= '-9007199254740992'::bigint) AND (
            CASE
                WHEN (((e.v -> 'n'::text))::text ~ '^-?[0-9]+$'::text) THEN (((e.v -> 'n'::text))::text)::bigint
                ELSE NULL::bigint
            END <= '9007199254740992'::bigint)) THEN
            CASE
                WHEN (((e.v -> 'n'::text))::text ~ '^-?[0-9]+$'::text) THEN (((e.v -> 'n'::text))::text)::bigint
                ELSE NULL::bigint
            END
            ELSE NULL::bigint
        END)::double precision) AS basket_n,
        CASE
            WHEN (json_typeof((e.v -> 'n'::text)) = 'string'::text) THEN ((e.v -> 'n'::text) #>> '{}'::text[])
            ELSE NULL::text
        END AS basket_n__text
   FROM ((public.released_order t0
     CROSS JOIN LATERAL json_array_elements((replace(
        CASE ascii("right"(t0.basket, 1))
            WHEN 93 THEN t0.basket
            WHEN 9 THEN replace(t0.basket, '\uD'::text, '\\uD'::text)
            ELSE NULL::text
        END, '	 	'::text, '"'::text))::json) WITH ORDINALITY e(v, n))
     LEFT JOIN public.released_user t1 ON ((t1.id = t0.customerid)))
  WHERE ('couchflow view 1 cc4d21c220482be6 d29eae1372c39624 07a1730f5c43b1b5'::text <> ''::text);


--
-- Name: released_user_x_tags; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.released_user_x_tags AS
 SELECT t0.id,
    t0.rev,
    t0.type,
    t0.name,
    (e.n - 1) AS tags_index,
        CASE
            WHEN (json_typeof(e.v) = 'string'::text) THEN (e.v #>> '{}'::text[])
            ELSE NULL::text
        END AS tags
   FROM (public.released_user t0
     CROSS JOIN LATERAL json_array_elements((replace(
        CASE ascii("right"(t0.tags, 1))
            WHEN 93 THEN t0.tags
            WHEN 9 THEN replace(t0.tags, '\uD'::text, '\\uD'::text)
            ELSE NULL::text
        END, '	 	'::text, '"'::text))::json) WITH ORDINALITY e(v, n))
  WHERE ('couchflow view 1 bf9e85fe031197d8 d29eae1372c39624 923028a901ace49a'::text <> ''::text);


--
-- Data for Name: couchflow_catalog; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.couchflow_catalog VALUES (1, '{"version":1,"table":"released","topic":"released","source":"released","base":"released","value":null}');
INSERT INTO public.couchflow_catalog VALUES (2, '{"version":1,"table":"released_user","topic":"released_user","source":"released","base":"released","value":"user"}');
INSERT INTO public.couchflow_catalog VALUES (3, '{"version":1,"table":"released_order","topic":"released_order","source":"released","base":"released","value":"order"}');
INSERT INTO public.couchflow_catalog VALUES (4, '{"version":1,"table":"released","column":"theme","position":0,"role":"field","kind":"text","path":["theme"]}');
INSERT INTO public.couchflow_catalog VALUES (5, '{"version":1,"table":"released_user","column":"type","position":0,"role":"field","kind":"text","path":["type"]}');
INSERT INTO public.couchflow_catalog VALUES (6, '{"version":1,"table":"released_user","column":"name","position":1,"role":"field","kind":"text","path":["name"]}');
INSERT INTO public.couchflow_catalog VALUES (7, '{"version":1,"table":"released_user","column":"tags","position":2,"role":"field","kind":"json","path":["tags"]}');
INSERT INTO public.couchflow_catalog VALUES (8, '{"version":1,"table":"released_user","array":"tags","view":"released_user_x_tags"}');
INSERT INTO public.couchflow_catalog VALUES (9, '{"version":1,"table":"released_user","array":"tags","role":"field","kind":"text","path":[]}');
INSERT INTO public.couchflow_catalog VALUES (10, '{"version":1,"table":"released_order","column":"type","position":0,"role":"field","kind":"text","path":["type"]}');
INSERT INTO public.couchflow_catalog VALUES (11, '{"version":1,"table":"released_order","column":"customerid","position":1,"role":"field","kind":"text","path":["customerId"]}');
INSERT INTO public.couchflow_catalog VALUES (12, '{"version":1,"table":"released_order","column":"total","position":2,"role":"field","kind":"number","path":["total"]}');
INSERT INTO public.couchflow_catalog VALUES (13, '{"version":1,"table":"released_order","column":"placed","position":3,"role":"field","kind":"text","path":["placed"]}');
INSERT INTO public.couchflow_catalog VALUES (14, '{"version":1,"table":"released_order","column":"basket","position":4,"role":"field","kind":"json","path":["basket"]}');
INSERT INTO public.couchflow_catalog VALUES (15, '{"version":1,"table":"released_order","array":"basket","view":"released_order_x_basket"}');
INSERT INTO public.couchflow_catalog VALUES (16, '{"version":1,"table":"released_order","array":"basket","role":"field","kind":"text","path":["sku"]}');
INSERT INTO public.couchflow_catalog VALUES (17, '{"version":1,"table":"released_order","array":"basket","role":"field","kind":"number","path":["n"]}');
INSERT INTO public.couchflow_catalog VALUES (18, '{"version":1,"table":"released_order","column":"total__text","position":5,"role":"field","kind":"text","path":["total"]}');
INSERT INTO public.couchflow_catalog VALUES (19, '{"version":1,"table":"released_order","array":"basket","role":"field","kind":"text","path":["n"]}');
INSERT INTO public.couchflow_catalog VALUES (20, '{"version":1,"table":"released","view":"released_sales"}');
INSERT INTO public.couchflow_catalog VALUES (21, '{"version":1,"table":"released","view":"released_sales_x_basket"}');


--
-- Data for Name: couchflow_checkpoints; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.couchflow_checkpoints VALUES ('released', '{"version":1,"offset":{"instance":"1799079655","purges":"0","selection":"55a2cb51947288d0","seq":"6-g1AAAABHeJzLYWBgYMxgTmHgzcvPy09JdcjLz8gvLskBCjMlMuSxMPwHgqwM5kS2XKAQu4lpsomRqQm68iwAz4oVaQ","version":"1","witness.id":"o3","witness.rev":"1-29a6181beb0af5f97958ef7be0544a14"},"settings":{"split.field":"type"}}');


--
-- Data for Name: couchflow_tables; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.couchflow_tables VALUES ('released', 1, 1);
INSERT INTO public.couchflow_tables VALUES ('released_user', 3, 3);
INSERT INTO public.couchflow_tables VALUES ('released_order', 6, 6);


--
-- Data for Name: released; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.released VALUES ('settings', '1-bf139b8c43d1c79d9285102104c9821f', 'dark');


--
-- Data for Name: released_order; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.released_order VALUES ('o1', '1-91bc9a36ea4b2f0fadf1e563a7befe9a', 'order', 'u1', 12.5, '2024-02-29T10:00:00Z', '[{"sku":"a","n":1},{"sku":"b","n":2}]', NULL);
INSERT INTO public.released_order VALUES ('o2', '1-d4f872defdaccfe261e99826db998094', 'order', 'u2', NULL, NULL, '[{"sku":"a","n":"some"}]', '7.25');
INSERT INTO public.released_order VALUES ('o3', '1-29a6181beb0af5f97958ef7be0544a14', 'order', 'u2', 3, NULL, NULL, NULL);


--
-- Data for Name: released_user; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.released_user VALUES ('u1', '1-8c5491a3b52cb745700f35d798279f41', 'user', 'Ann', '["new","vip"]');
INSERT INTO public.released_user VALUES ('u2', '1-097e72d323beba9801796c1b7c56dced', 'user', 'Bo', '[]');


--
-- Name: couchflow_catalog couchflow_catalog_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.couchflow_catalog
    ADD CONSTRAINT couchflow_catalog_pkey PRIMARY KEY (ordinal);


--
-- Name: couchflow_checkpoints couchflow_checkpoints_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.couchflow_checkpoints
    ADD CONSTRAINT couchflow_checkpoints_pkey PRIMARY KEY (source);


--
-- Name: couchflow_tables couchflow_tables_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.couchflow_tables
    ADD CONSTRAINT couchflow_tables_pkey PRIMARY KEY (name);


--
-- Name: released_order released_order_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.released_order
    ADD CONSTRAINT released_order_pkey PRIMARY KEY (id);


--
-- Name: released released_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.released
    ADD CONSTRAINT released_pkey PRIMARY KEY (id);


--
-- Name: released_user released_user_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.released_user
    ADD CONSTRAINT released_user_pkey PRIMARY KEY (id);


--
-- PostgreSQL database dump complete
--

\unrestrict VIwO36bfM0I7bNGbjg4VHxqHh6iaqZwfKf0tf30XoHMegdk84UQfTEhqCC4Odc6

