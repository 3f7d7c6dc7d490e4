"""The numbers that set how tracks are followed, matched and linked.

Times are in seconds, and lengths in the row's heights. Whether a row is text at all depends on the
weights: that is fitted, and stored with them (see `verdict`).
"""

# Strokes. A loss is the share of stroke pairs that have lost their contrast.
PRESENT = 0.6  # With this share of its pairs kept, a row is still there.
FOUND_ELSEWHERE = 0.72  # The share that a row must have in a new place, to have moved there.
FOUND_AFTER_JUMP = 0.88  # The same for a long step, since many rows look somewhat alike.
ALARM_LOSS = 0.11  # A sudden loss within one character's width, which asks for a reading.
CUT_LOSS = 0.2  # Losing this many pairs in one frame is a cut to other text, and no fade.
ALARM_STEP = 0.1  # Added to that by each alarm that proves false.
ALARM_HALF_LIFE, MOST_ALARMS = 3.0, 2.5  # With more false ones, a row is noisy.
MOTION_SLACK = 0.4  # Added while a row moves, as blur and rounding also cost pairs.
MUCH_WORSE = 0.6  # Times the track's confidence: a reading below this shows a blend or an obstacle.
FADED, FADING_STEP = 0.08, 0.01  # Shares of the contrast by which ink has changed, and in a frame.
LONGEST_FADE, BLENDED_VOTE = 1.0, 0.15  # Readings made during a fade keep this much weight.
GHOST = 0.35  # Of a row's contrast. In a dissolve, fainter letters are the other line's.
DISSOLVING_LOSS = 0.35  # In a dissolve, no character of a new row lacked more a frame before.
REPLACED_LOSS = (0.7, 0.05)  # The loss that proves a character replaced, from unsure to sure.
LARGE = 0.07  # Of the picture's height. Smaller text can be read on top of such a row.

# The ground around a row, in grey levels.
FLAT, PLAIN = 4, 28  # The spread of a drawn panel, and of one that is shaded or filmed.
PANEL_CONTRAST = 25  # Between two panels.

# Rows that lie on each other.
OFF_LINE = 0.13  # Baselines further apart belong to two rows.
SURE_BELOW = 0.5  # The confidence that the lower one must have had.
OTHER_INK, SAME_PIXEL = 45, 30  # Levels in any colour channel, of 255.
CUE_BANDS = 0.15  # Of the picture's height. Subtitles stand further from its middle.
CENTRED = 0.02  # Of the picture's width.

# Motion.
NUDGE = 2.5  # Pixels. Other text on the same strokes may fit best a little to one side.
AT_REST = 0.15  # After standing this long, a row moves only together with something else.
STOPPED = 0.6  # Without a step for this long, it is no longer moving.
COASTING = 0.5  # How long a blurred or hidden sign is carried along by the camera's motion.
SLIVER = 0.8  # Of a row's height. With less in view, it may read as anything.
TICKER_TRAVEL, TICKER_TIME = 6.0, 0.7  # A title that flies in does less of one or the other.

# Reading again.
VOTE_DELAYS = (0.1, 0.25, 0.6)  # Between the readings of doubtful text.
IMAGE_VOTES = 3
SCENE_VOTES = 6  # A moving camera gives new views, so a doubtful sign is read more often.
SCENE_SEARCHES = 2  # A sign is also detected anew, a second apart: its first box may be poor.
EDGE_CHECKS = 2  # Further searches for a row that slides out from behind a panel.
SHARPER = 1.15  # Times its best contrast so far, at which a doubtful row is read again.
CLEARER = 1.05  # The same, for its colour to be measured again.
FADED_IN = 1.6  # The same, for a sure row to be read again.

# Lines that grow.
KEYSTROKE_PAUSE = 0.5  # After this, a longer word is a new cue and not the next keystroke.
WORD_PAUSE = 1.2  # The same for a centred line that makes room for another word.
SHORTEST_CUE = 0.11  # In captions that show a word at a time.

# Linking.
BRIEF = 0.3  # A shorter track may be a piece of a wipe, dissolve or flight. Events wait this long.
LONGEST_GAP = 2.0  # For a track that was lost, and did not plainly vanish.
LONGEST_JUMP = (4.0, 3.0)  # Along and across, between two tracks of one line.
LEAST_LINK = 0.65
LONG_ROW = 10  # Characters.
CONFLICT = 0.7  # Two readings of one character, both this sure, belong to different lines.

# Verdicts, as probabilities.
SCORE_STEP = 0.4  # How far each detection moves a track's score towards its own.
IS_TEXT = 0.55
LEGIBLE_WORD, LEGIBLE_ROW, LEGIBLE_AMONG_UNKNOWN = 0.55, 0.7, 0.92  # Means over the characters.
LEGIBLE_BETWEEN = 0.3  # For a word between two legible ones.
POINTER = 0.035  # Of the picture's height. A caret or a mouse pointer is lower.
SMALLEST_LEGIBLE = 7  # Pixels of ink height.

# Counters.
LONGEST_TICK = 1.25
COUNTER_CHECKS = 1.0  # Between the readings of a known counter.

# The frames that a new row is traced back through.
HISTORY_SECONDS, HISTORY_BYTES, HISTORY_FRAMES = 1.4, 150_000_000, 360
