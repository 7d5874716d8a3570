-- Each golden label of the reporting half, beside what the release says of it.
with judged as (
    select task, label, photo_id, min(feed) as feed, min(feed || '/' || listing_id) as listing, min(source) as source,
           bool_or(present) as present
    from golden_labels join photos using (feed, source)
    where status = 'ok'
    group by task, label, photo_id
    having not bool_and(is_tuning_half(feed, listing_id))
),
answers as (
    select 'room' as task, room as label, photo_id, score, is_room as chosen from photo_rooms
    union all
    -- A near-duplicate was recognised: it is left out only because its twin is shown. One that a review removed
    -- is still a mistake that was made.
    select 'feature', phrase, photo_id, score, verdict in ('included', 'near-duplicate', 'marked wrong')
    from candidates
),
thresholds as (
    select 'room' as task, room as label, threshold from rooms
    union all
    select 'feature', phrase, threshold from phrase_thresholds
)
select judged.*, threshold, coalesce(score, 0) as score, coalesce(chosen, false) as chosen
from judged left join answers using (task, label, photo_id) left join thresholds using (task, label)
order by task desc, label, photo_id
