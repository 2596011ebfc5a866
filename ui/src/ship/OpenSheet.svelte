<!-- @component The title and the body of a pull request. What is typed stays until that is open. -->
<script lang="ts">
  import { untrack } from 'svelte'
  import { stored } from '$lib/storage/stored.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Sheet from '$lib/ui/Sheet.svelte'
  import { attempt } from '$lib/ui/toast.svelte'
  import Progress from './Progress.svelte'
  import type { Shipping, Status } from './shipping.svelte'

  const { shipping, status, onclose }: { shipping: Shipping; status: Status; onclose: () => void } = $props()

  type Words = { title?: string; body?: string }
  const typed = untrack(() => stored<Words>(`pull-words:${shipping.machine.key}:${shipping.id}`, {}))
  const running = $derived(!!status.run && !status.run.done)
  const stopped = $derived(!!status.run?.problem && status.run.step === 'commit')
  const opened = $derived(status.pull?.state === 'open')
  const head = $derived(running ? undefined : status.head)
  let proposed = $state.raw<Words>()
  const { title = '', body = '' } = $derived({ ...proposed, ...typed.value })
  const type = (words: Words) => (typed.value = { ...typed.value, ...words })

  $effect(() => {
    if (head) void untrack(() => attempt(async () => (proposed = await shipping.draft())))
  })
  $effect(() => {
    if (opened) untrack(() => (typed.value = {}))
    if (opened || stopped) untrack(onclose)
  })
</script>

<Sheet open title="Pull request into {status.base}" {onclose}>
  <Field label="Title" maxlength={250} bind:value={() => title, (title) => type({ title })} />
  <Field label="Description" multiline rows={7} bind:value={() => body, (body) => type({ body })} />
  <Progress {shipping} />
  {#snippet footer()}
    <Button
      variant="primary"
      busy={running || shipping.task.busy}
      disabled={!title.trim()}
      onclick={() => shipping.take({ step: 'open_pull', title, body })}
    >
      Open pull request
    </Button>
  {/snippet}
</Sheet>
