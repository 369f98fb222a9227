--
-- PostgreSQL database dump
--

\restrict Tvcgue52SvNmlDTuXTsU7dwvVccOx2H2QTHT1KvCM6pUWs8NfjMAksbugfP1SlQ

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
-- Name: old_released; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.old_released (
    id text NOT NULL,
    rev text,
    theme text
);


--
-- Name: old_released_order; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.old_released_order (
    id text NOT NULL,
    rev text,
    type text,
    customerid text,
    total double precision,
    placed text,
    basket text,
    total__text text
);


--
-- Name: old_released_order_x_basket; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.old_released_order_x_basket AS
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
   FROM (public.old_released_order t0
     CROSS JOIN LATERAL json_array_elements((replace(
        CASE ascii("right"(t0.basket, 1))
            WHEN 93 THEN t0.basket
            WHEN 9 THEN replace(t0.basket, '\uD'::text, '\\uD'::text)
            ELSE NULL::text
        END, '	 	'::text, '"'::text))::json) WITH ORDINALITY e(v, n))
  WHERE ('couchflow view 1 ef6b3cce881cb487 fd9e1c8931cdb67a 4631cb37add92a6b'::text <> ''::text);


--
-- Name: old_released_user; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.old_released_user (
    id text NOT NULL,
    rev text,
    type text,
    name text,
    tags text
);


--
-- Name: old_released_sales; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.old_released_sales AS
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
   FROM (public.old_released_order t0
     LEFT JOIN public.old_released_user t1 ON ((t1.id = t0.customerid)))
  WHERE ('couchflow view 1 890d0a00abbeffd8 fd9e1c8931cdb67a c65a79d5f606fa02'::text <> ''::text);


--
-- Name: old_released_sales_x_basket; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.old_released_sales_x_basket AS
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
   FROM ((public.old_released_order t0
     CROSS JOIN LATERAL json_array_elements((replace(
        CASE ascii("right"(t0.basket, 1))
            WHEN 93 THEN t0.basket
            WHEN 9 THEN replace(t0.basket, '\uD'::text, '\\uD'::text)
            ELSE NULL::text
        END, '	 	'::text, '"'::text))::json) WITH ORDINALITY e(v, n))
     LEFT JOIN public.old_released_user t1 ON ((t1.id = t0.customerid)))
  WHERE ('couchflow view 1 3d992e5568ce34f6 fd9e1c8931cdb67a d2b72e1a661b48d1'::text <> ''::text);


--
-- Name: old_released_user_x_tags; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.old_released_user_x_tags AS
 SELECT t0.id,
    t0.rev,
    t0.type,
    t0.name,
    (e.n - 1) AS tags_index,
        CASE
            WHEN (json_typeof(e.v) = 'string'::text) THEN (e.v #>> '{}'::text[])
            ELSE NULL::text
        END AS tags
   FROM (public.old_released_user t0
     CROSS JOIN LATERAL json_array_elements((replace(
        CASE ascii("right"(t0.tags, 1))
            WHEN 93 THEN t0.tags
            WHEN 9 THEN replace(t0.tags, '\uD'::text, '\\uD'::text)
            ELSE NULL::text
        END, '	 	'::text, '"'::text))::json) WITH ORDINALITY e(v, n))
  WHERE ('couchflow view 1 4b1c103f4d97e2c3 fd9e1c8931cdb67a e4bda1657792265b'::text <> ''::text);


--
-- Data for Name: old_released; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.old_released VALUES ('settings', '1-bf139b8c43d1c79d9285102104c9821f', 'dark');


--
-- Data for Name: old_released_order; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.old_released_order VALUES ('o1', '1-91bc9a36ea4b2f0fadf1e563a7befe9a', 'order', 'u1', 12.5, '2024-02-29T10:00:00Z', '[{"sku":"a","n":1},{"sku":"b","n":2}]', NULL);
INSERT INTO public.old_released_order VALUES ('o2', '1-d4f872defdaccfe261e99826db998094', 'order', 'u2', NULL, NULL, '[{"sku":"a","n":"some"}]', '7.25');
INSERT INTO public.old_released_order VALUES ('o3', '1-29a6181beb0af5f97958ef7be0544a14', 'order', 'u2', 3, NULL, NULL, NULL);


--
-- Data for Name: old_released_user; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.old_released_user VALUES ('u1', '1-8c5491a3b52cb745700f35d798279f41', 'user', 'Ann', '["new","vip"]');
INSERT INTO public.old_released_user VALUES ('u2', '1-097e72d323beba9801796c1b7c56dced', 'user', 'Bo', '[]');


--
-- Name: old_released_order old_released_order_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.old_released_order
    ADD CONSTRAINT old_released_order_pkey PRIMARY KEY (id);


--
-- Name: old_released old_released_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.old_released
    ADD CONSTRAINT old_released_pkey PRIMARY KEY (id);


--
-- Name: old_released_user old_released_user_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.old_released_user
    ADD CONSTRAINT old_released_user_pkey PRIMARY KEY (id);


--
-- PostgreSQL database dump complete
--

\unrestrict Tvcgue52SvNmlDTuXTsU7dwvVccOx2H2QTHT1KvCM6pUWs8NfjMAksbugfP1SlQ

