<!-- @component The outboxes of all machines. -->
<script lang="ts">
  import Clock from '@lucide/svelte/icons/clock'
  import Trash from '@lucide/svelte/icons/trash'
  import type { Machine } from '$lib/machine/machine.svelte'
  import type { Outgoing } from '$lib/machine/outbox.svelte'
  import { sessionPath } from '$lib/paths'
  import { baseName, titleOf } from '$lib/session/labels'
  import Button from '$lib/ui/Button.svelte'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import { attempt, toast } from '$lib/ui/toast.svelte'
  import { relaunch } from './relaunch'

  const { unsent }: { unsent: { machine: Machine; entry: Outgoing }[] } = $props()
  const moving = new Task()
  const names = ({ attachments = [], files = [] }: Outgoing) => [...attachments, ...files].map(({ name }) => name)

  function destination(machine: Machine, { session, create, problem }: Outgoing) {
    const known = session && machine.session(session)
    if (create) return `New session in ${baseName(create.dir)}`
    return known
      ? `To ${titleOf(known)}`
      : problem?.code === 'session_deleted'
        ? 'A draft'
        : 'To a session that is not listed'
  }

  function discard(machine: Machine, entry: Outgoing) {
    machine.outbox.discard(entry.key)
    toast('Discarded', { label: 'Undo', run: () => machine.outbox.add(entry) })
  }
</script>

<Group title="Outbox" note="Each is sent once, when its machine is back and the app is open.">
  {#each unsent as { machine, entry } (entry.key)}
    <div>
      <Row
        icon={Clock}
        title={entry.text.length > 120 ? entry.text.slice(0, 120) + '…' : entry.text || 'No text'}
        detail={[destination(machine, entry), ...names(entry)].join(' · ')}
        href={entry.session && machine.session(entry.session) && sessionPath(machine, entry.session)}
      >
        <IconButton icon={Trash} label="Discard" onclick={() => discard(machine, entry)} />
      </Row>
      {#if entry.problem}
        <div class="problem">
          <ProblemNote problem={entry.problem}>
            <Button busy={moving.busy} onclick={() => moving.run(() => attempt(() => relaunch(machine, entry)))}>
              Move to launcher
            </Button>
            {#if entry.problem.code !== 'session_deleted'}<Button onclick={() => machine.outbox.retry(entry.key)}>
                Retry
              </Button>{/if}
          </ProblemNote>
        </div>
      {/if}
    </div>
  {/each}
</Group>

<style>
  .problem {
    padding: 0 var(--s2) var(--s2);
  }
</style>
