<!-- @component A schedule, its next time, and what became of its runs. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check'
  import CircleAlert from '@lucide/svelte/icons/circle-alert'
  import History from '@lucide/svelte/icons/history'
  import Pause from '@lucide/svelte/icons/pause'
  import Pencil from '@lucide/svelte/icons/pencil'
  import Play from '@lucide/svelte/icons/play'
  import SkipForward from '@lucide/svelte/icons/skip-forward'
  import Square from '@lucide/svelte/icons/square'
  import Trash from '@lucide/svelte/icons/trash-2'
  import { call } from '$lib/api/client'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { sessionPath } from '$lib/paths'
  import { router } from '$lib/router.svelte'
  import { baseName } from '$lib/session/labels'
  import Confirm from '$lib/ui/Confirm.svelte'
  import Group from '$lib/ui/Group.svelte'
  import Menu from '$lib/ui/Menu.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import { describe, moment, type Schedule } from './trigger'

  const { machine, schedule }: { machine: Machine; schedule: Schedule } = $props()
  const outcomes = {
    running: { word: 'Running', icon: Play },
    completed: { word: 'Completed', icon: Check },
    stopped: { word: 'Stopped', icon: Square },
    failed: { word: 'Failed', icon: CircleAlert },
    interrupted: { word: 'Interrupted', icon: CircleAlert },
    skipped: { word: 'Skipped', icon: SkipForward },
  }
  const FIRST = 3
  let all = $state(false)
  let removing = $state(false)

  const params = $derived({ path: { id: schedule.id } })
  const paused = $derived(schedule.state === 'paused')
  const place = $derived(
    schedule.dir ? baseName(schedule.dir) : machine.session(schedule.session ?? '')?.title || 'its session',
  )
  const standing = $derived(
    schedule.next_at
      ? `Next: ${moment(schedule.next_at)}`
      : paused
        ? `Paused. ${schedule.detail ?? ''}`
        : schedule.state === 'broken'
          ? `It cannot run. ${schedule.detail}`
          : schedule.detail,
  )
  const toggle = () =>
    attempt(() => call(machine.api.PATCH('/api/v1/schedules/{id}', { params, body: { paused: !paused } })))
  const edit = () => router.go(`/app/m/${encodeURIComponent(machine.key)}/schedules/${schedule.id}`)
  const items = $derived([
    { label: 'Edit', icon: Pencil, onselect: edit },
    ...(schedule.state === 'done'
      ? []
      : [{ label: paused ? 'Resume' : 'Pause', icon: paused ? Play : Pause, onselect: toggle }]),
    { label: 'Remove', icon: Trash, danger: true, onselect: () => (removing = true) },
  ])
</script>

<Group>
  <header>
    <div>
      <h2 dir="auto">{schedule.prompt}</h2>
      <p>{describe(schedule)} · in {place}{schedule.loop ? ` · up to ${schedule.loop.max_turns} turns` : ''}</p>
      {#if standing}<p class={schedule.state}>{standing}</p>{/if}
    </div>
    <Menu label="Actions for this schedule" {items} />
  </header>
  {#if schedule.lacks}<Row
      title="Choose another {schedule.lacks === 'session' ? 'place' : schedule.lacks}"
      icon={Pencil}
      onclick={edit}
    />{/if}
  {#each all ? schedule.runs : schedule.runs.slice(0, FIRST) as run (run.due_at)}
    {const { word, icon } = $derived(outcomes[run.outcome] ?? { word: run.outcome })}
    <Row
      title="{word} · {moment(run.due_at)}"
      detail={run.detail}
      {icon}
      danger={icon === CircleAlert}
      href={run.session && sessionPath(machine, run.session)}
    />
  {/each}
  {#if !all && schedule.runs.length > FIRST}<Row
      title="Earlier runs"
      icon={History}
      onclick={() => (all = true)}
    />{/if}
</Group>

<Confirm
  open={removing}
  title="Remove this schedule?"
  action="Remove"
  onconfirm={() => call(machine.api.DELETE('/api/v1/schedules/{id}', { params }))}
  onclose={() => (removing = false)}
>
  Its sessions stay, and work that it has started goes on.
</Confirm>

<style>
  header {
    display: flex;
    align-items: start;
    padding: var(--s1) var(--s1) var(--s3) var(--s4);
  }
  header > div {
    display: grid;
    flex: 1;
    gap: 2px;
    min-width: 0;
    padding-top: var(--s2);
    overflow-wrap: anywhere;
  }
  h2 {
    display: -webkit-box;
    overflow: hidden;
    font-size: var(--text-m);
    font-weight: 600;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
    line-clamp: 3;
  }
  p {
    color: var(--text-3);
    font-size: var(--text-s);
  }
  .active {
    color: var(--info);
  }
  .broken,
  .paused,
  .waiting {
    color: var(--attention);
  }
</style>
