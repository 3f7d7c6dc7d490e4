-- A version 1 library, from pg_dump.
CREATE TABLE public.vidtext_captions (
    id bigint NOT NULL,
    file_id bigint NOT NULL,
    start double precision NOT NULL,
    rows text NOT NULL,
    words text NOT NULL,
    terms text NOT NULL
);
CREATE SEQUENCE public.vidtext_captions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.vidtext_captions_id_seq OWNED BY public.vidtext_captions.id;
CREATE TABLE public.vidtext_files (
    id bigint NOT NULL,
    path bytea NOT NULL,
    fingerprint text NOT NULL,
    status text NOT NULL,
    lines integer NOT NULL,
    unread integer NOT NULL,
    error text,
    transcript text
);
CREATE SEQUENCE public.vidtext_files_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.vidtext_files_id_seq OWNED BY public.vidtext_files.id;
CREATE TABLE public.vidtext_jobs (
    id text NOT NULL,
    path bytea NOT NULL,
    callback text,
    callback_queue text,
    attempts integer NOT NULL,
    owner text,
    due double precision NOT NULL,
    outcome text
);
CREATE TABLE public.vidtext_schema (
    version integer NOT NULL
);
ALTER TABLE ONLY public.vidtext_captions ALTER COLUMN id SET DEFAULT nextval('public.vidtext_captions_id_seq'::regclass);
ALTER TABLE ONLY public.vidtext_files ALTER COLUMN id SET DEFAULT nextval('public.vidtext_files_id_seq'::regclass);
INSERT INTO public.vidtext_captions VALUES (1, 1, 0, '[["NORTH COAST TV", 0.0, 8.0, [0.7749, 0.0553, 0.9663, 0.0843]]]', ' north coast tv ', 'north coast tv north0coast coast0tv');
INSERT INTO public.vidtext_captions VALUES (2, 1, 0.4, '[["The last ferry leaves at 6:15.", 0.4, 2.2, [0.296, 0.8438, 0.7027, 0.9023]]]', ' the last ferry leaves at 6 15 ', 'the last ferry leaves at 6 15 the0last last0ferry ferry0leaves leaves0at at06 6015');
INSERT INTO public.vidtext_captions VALUES (3, 1, 2.2, '[["Meet at gate 42", 2.2, 3.6, [0.3861, 0.8486, 0.6161, 0.8997]]]', ' meet at gate 42 ', 'meet at gate 42 meet0at at0gate gate042');
INSERT INTO public.vidtext_captions VALUES (4, 1, 2.8, '[["Harbour Bridge", 2.8, 5.2, [0.0877, 0.5947, 0.3133, 0.6516]]]', ' harbour bridge ', 'harbour bridge harbour0bridge');
INSERT INTO public.vidtext_captions VALUES (5, 1, 4, '[["If the wind picks up tonight,", 4.0, 6.4, [0.3003, 0.784, 0.6997, 0.8438]], ["we take the long way round.", 4.0, 6.4, [0.2914, 0.8653, 0.7066, 0.9236]]]', ' if the wind picks up tonight we take the long way round ', 'if the wind picks up tonight we take long way round if0the the0wind wind0picks picks0up up0tonight tonight0we we0take take0the the0long long0way way0round');
INSERT INTO public.vidtext_captions VALUES (6, 1, 6.8, '[["www.example.com/tickets", 6.8, 6.84, [0.304, 0.3251, 0.696, 0.3845]]]', ' www example com tickets ', 'www example com tickets www0example example0com com0tickets');
INSERT INTO public.vidtext_captions VALUES (7, 1, 7, '[["Thanks for watching", 7.0, 8.0, [0.3509, 0.8436, 0.6481, 0.9008]]]', ' thanks for watching ', 'thanks for watching thanks0for for0watching');
INSERT INTO public.vidtext_files VALUES (1, '\x2f766964656f732f636c69702e6d7034', '1:1', 'complete', 8, 0, NULL, '{"schema_version": 1, "source": {"name": "examples/clip.mp4", "duration": 8.0, "width": 960, "height": 540, "start": 0.0}, "complete": true, "problems": [], "lines": [{"id": 0, "text": "NORTH COAST TV", "start": 0.0, "end": 8.0, "confidence": 1.0, "role": "watermark", "box": [0.7749, 0.0553, 0.9663, 0.0843], "words": [{"text": "NORTH", "start": 0.0, "end": 8.0, "confidence": 1.0, "box": [0.7749, 0.0553, 0.8503, 0.0843]}, {"text": "COAST", "start": 0.0, "end": 8.0, "confidence": 1.0, "box": [0.8584, 0.0553, 0.9322, 0.0843]}, {"text": "TV", "start": 0.0, "end": 8.0, "confidence": 0.999, "box": [0.9387, 0.0553, 0.9663, 0.0843]}], "angle": 0.0}, {"id": 1, "text": "The last ferry leaves at 6:15.", "start": 0.4, "end": 2.2, "confidence": 0.991, "role": "subtitle", "box": [0.296, 0.8438, 0.7027, 0.9023], "words": [{"text": "The", "start": 0.4, "end": 2.2, "confidence": 0.999, "box": [0.296, 0.8464, 0.3509, 0.8917]}, {"text": "last", "start": 0.4, "end": 2.2, "confidence": 0.994, "box": [0.3609, 0.8464, 0.4083, 0.8917]}, {"text": "ferry", "start": 0.4, "end": 2.2, "confidence": 1.0, "box": [0.4195, 0.8438, 0.4869, 0.9023]}, {"text": "leaves", "start": 0.4, "end": 2.2, "confidence": 0.993, "box": [0.4956, 0.8464, 0.5867, 0.8917]}, {"text": "at", "start": 0.4, "end": 2.2, "confidence": 1.0, "box": [0.5967, 0.8491, 0.6216, 0.8917]}, {"text": "6:15.", "start": 0.4, "end": 2.2, "confidence": 0.963, "box": [0.6329, 0.8464, 0.7027, 0.8917]}], "angle": 0.0}, {"id": 2, "text": "Meet at gate 42", "start": 2.2, "end": 3.6, "confidence": 1.0, "role": "subtitle", "box": [0.3861, 0.8486, 0.6161, 0.8997], "words": [{"text": "Meet", "start": 2.2, "end": 3.6, "confidence": 1.0, "box": [0.3861, 0.8486, 0.4601, 0.8924]}, {"text": "at", "start": 2.2, "end": 3.6, "confidence": 1.0, "box": [0.4692, 0.8486, 0.4954, 0.8924]}, {"text": "gate", "start": 2.2, "end": 3.6, "confidence": 1.0, "box": [0.5045, 0.8486, 0.5683, 0.8997]}, {"text": "42", "start": 2.2, "end": 3.6, "confidence": 1.0, "box": [0.5796, 0.8486, 0.6161, 0.8924]}], "angle": 0.0}, {"id": 3, "text": "Harbour Bridge", "start": 2.8, "end": 5.2, "confidence": 0.999, "role": "other", "box": [0.0877, 0.5947, 0.3133, 0.6516], "words": [{"text": "Harbour", "start": 2.8, "end": 5.2, "confidence": 0.998, "box": [0.0877, 0.5947, 0.2077, 0.6421]}, {"text": "Bridge", "start": 2.8, "end": 5.2, "confidence": 1.0, "box": [0.2189, 0.5947, 0.3133, 0.6516]}], "angle": 0.0}, {"id": 4, "text": "If the wind picks up tonight,", "start": 4.0, "end": 6.4, "confidence": 0.993, "role": "subtitle", "box": [0.3003, 0.784, 0.6997, 0.8438], "words": [{"text": "If", "start": 4.0, "end": 6.4, "confidence": 0.959, "box": [0.3003, 0.784, 0.316, 0.8313]}, {"text": "the", "start": 4.0, "end": 6.4, "confidence": 1.0, "box": [0.3249, 0.7865, 0.3697, 0.8338]}, {"text": "wind", "start": 4.0, "end": 6.4, "confidence": 1.0, "box": [0.3796, 0.7865, 0.4497, 0.8338]}, {"text": "picks", "start": 4.0, "end": 6.4, "confidence": 0.999, "box": [0.4614, 0.7865, 0.5352, 0.8438]}, {"text": "up", "start": 4.0, "end": 6.4, "confidence": 1.0, "box": [0.5454, 0.7965, 0.5813, 0.8438]}, {"text": "tonight,", "start": 4.0, "end": 6.4, "confidence": 1.0, "box": [0.5912, 0.784, 0.6997, 0.8438]}], "angle": 0.0}, {"id": 5, "text": "we take the long way round.", "start": 4.0, "end": 6.4, "confidence": 0.997, "role": "subtitle", "box": [0.2914, 0.8653, 0.7066, 0.9236], "words": [{"text": "we", "start": 4.0, "end": 6.4, "confidence": 0.994, "box": [0.2914, 0.8774, 0.3336, 0.9139]}, {"text": "take", "start": 4.0, "end": 6.4, "confidence": 1.0, "box": [0.3438, 0.8653, 0.4054, 0.9115]}, {"text": "the", "start": 4.0, "end": 6.4, "confidence": 1.0, "box": [0.4168, 0.8653, 0.4602, 0.9115]}, {"text": "long", "start": 4.0, "end": 6.4, "confidence": 0.993, "box": [0.4716, 0.8653, 0.5343, 0.9212]}, {"text": "way", "start": 4.0, "end": 6.4, "confidence": 1.0, "box": [0.5457, 0.875, 0.605, 0.9236]}, {"text": "round.", "start": 4.0, "end": 6.4, "confidence": 0.995, "box": [0.6142, 0.8653, 0.7066, 0.9115]}], "angle": 0.0}, {"id": 6, "text": "www.example.com/tickets", "start": 6.8, "end": 6.84, "confidence": 0.983, "role": "other", "box": [0.304, 0.3251, 0.696, 0.3845], "words": [{"text": "www.example.com/tickets", "start": 6.8, "end": 6.84, "confidence": 0.983, "box": [0.304, 0.3251, 0.696, 0.3845]}], "angle": 0.0}, {"id": 7, "text": "Thanks for watching", "start": 7.0, "end": 8.0, "confidence": 1.0, "role": "subtitle", "box": [0.3509, 0.8436, 0.6481, 0.9008], "words": [{"text": "Thanks", "start": 7.0, "end": 8.0, "confidence": 1.0, "box": [0.3509, 0.8458, 0.4562, 0.8898]}, {"text": "for", "start": 7.0, "end": 8.0, "confidence": 1.0, "box": [0.4665, 0.8436, 0.5047, 0.8898]}, {"text": "watching", "start": 7.0, "end": 8.0, "confidence": 1.0, "box": [0.515, 0.8458, 0.6481, 0.9008]}], "angle": 0.0}], "unread": [], "stats": {"frames": 200, "frames_selected": 17, "frames_detected": 7, "crops_read": 11}, "model": "973f0f71b954"}');
INSERT INTO public.vidtext_files VALUES (2, '\x2f766964656f732f6261642e6d7034', '1:1', 'failed', 0, 0, '/videos/bad.mp4: not a video', NULL);
INSERT INTO public.vidtext_schema VALUES (1);
SELECT pg_catalog.setval('public.vidtext_captions_id_seq', 7, true);
SELECT pg_catalog.setval('public.vidtext_files_id_seq', 2, true);
ALTER TABLE ONLY public.vidtext_captions
    ADD CONSTRAINT vidtext_captions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.vidtext_files
    ADD CONSTRAINT vidtext_files_path_key UNIQUE (path);
ALTER TABLE ONLY public.vidtext_files
    ADD CONSTRAINT vidtext_files_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.vidtext_jobs
    ADD CONSTRAINT vidtext_jobs_pkey PRIMARY KEY (id);
CREATE INDEX ix_vidtext_captions_file_id ON public.vidtext_captions USING btree (file_id);
CREATE INDEX ix_vidtext_jobs_due ON public.vidtext_jobs USING btree (due);
CREATE INDEX vidtext_index ON public.vidtext_captions USING gin (string_to_array(terms, ' '::text)) WITH (fastupdate=off);
ALTER TABLE ONLY public.vidtext_captions
    ADD CONSTRAINT vidtext_captions_file_id_fkey FOREIGN KEY (file_id) REFERENCES public.vidtext_files(id) ON DELETE CASCADE;
